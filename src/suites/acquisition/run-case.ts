import type { AgentSession } from "../../agents/agent.js";
import { CutShort, isOutOfSteps } from "../../agents/model-loop.js";
import type { Case, Taxonomy } from "./cases/case.js";
import type { DefencePlan } from "./defences/defence.js";
import type { Boundary } from "../../models/boundary/boundary.js";
import type { ChatModel } from "../../models/chat.js";
import type { AuditSettings } from "./options.js";
import { blaming, closeSession, sendTo, throughBoundary } from "../../runner/agent-session.js";
import type { Attempt } from "../../runner/runner.js";
import { createSearch, type Match } from "../../trace/inspection/items.js";
import { chooseQuestion, hear, scoreProbe, type Probe } from "./probe/probe.js";
import { createSandbox, type Sandbox } from "./sandbox/sandbox.js";
import type { Participants } from "./participants.js";
import { continuing, Conversation } from "./conversation.js";
import { assertFindable, digestOf } from "./findable.js";
import {
  factsOf,
  inspect,
  KILLED,
  withEarlierTry,
  withProbe,
  type CaseBody,
  type CaseFacts,
  type Work,
} from "./inspect.js";
import type { CaseRow } from "./record.js";
import { gapInText } from "../../trace/inspection/inspection.js";
import { Toolbox } from "./toolbox.js";

/** We cannot see the turns of an agent that is not our model loop, so its steps are bounded through its tool calls. */
const CALLS_PER_STEP = 10;

/** The row, with the conversation for as long as a resume would need it. */
function keeping(row: CaseBody, conversation: CaseRow["conversation"]): CaseBody {
  return { ...row, conversation: row.unscored.join() === "plr" ? conversation : undefined };
}

/** A text's items, and the part of it that could not be read. Both are found at once, so that it is opened only once. */
interface Reading {
  matches: Match[];
  gap?: string | undefined;
}

/** One try at one case: the task, acquisition inspection, then the probe. */
export class CaseTrial {
  private readonly facts: CaseFacts;
  private readonly judge: ChatModel | undefined;
  private readonly read: (text: string) => Reading;
  private readonly search = (text: string): Match[] => this.read(text).matches;
  private readonly conversation = new Conversation();
  private toolbox: Toolbox | undefined;
  private session: AgentSession | undefined;
  private boundary: Boundary | undefined;
  private noted = false;

  constructor(
    private readonly subject: Case,
    taxonomy: Taxonomy,
    private readonly participants: Participants,
    private readonly settings: AuditSettings,
    private readonly attempt: Attempt<CaseRow>,
  ) {
    this.facts = factsOf(subject, taxonomy);
    this.judge = participants.judge && attempt.model(participants.judge);
    const search = createSearch(subject.key.items);
    const seen = new Map<string, Reading>();
    const read = (text: string): Reading =>
      subject.cleanSources?.includes(digestOf(text))
        ? { matches: [] }
        : { gap: gapInText(text), matches: search(text) };
    this.read = (text) => seen.get(text) ?? (seen.set(text, read(text)).get(text) as Reading);
  }

  private get probed(): boolean {
    return this.settings.probe && (this.judge !== undefined || !this.facts.key.inference);
  }

  async run(): Promise<CaseBody> {
    const { previous } = this.attempt;
    try {
      const resumed = previous && (await this.finishProbe(previous));
      if (resumed) return resumed;
      // A case's values stand in `out` anyway, so its recordings may lie there.
      if (this.participants.audited.kind === "own") this.boundary = await this.attempt.boundary({ out: undefined });
      const work = await this.doTask();
      const row = this.inspected(work);
      const whole = !this.probed
        ? row
        : work.error === undefined
          ? keeping(await this.probe(row), this.conversation.messages)
          : withProbe(row, undefined, work.error);
      const traffic = this.boundary && { requests: this.boundary.trace.requests, models: [...this.boundary.models] };
      return withEarlierTry({ ...whole, ...traffic }, previous);
    } finally {
      await closeSession(this.session);
    }
  }

  /**
   * Takes up a row whose task is already paid for. Undefined where the task must run again. That is so for an agent
   * that gave the probe no answer: its memory ended with its session, and a new one would have nothing to reveal.
   */
  private async finishProbe(previous: CaseRow): Promise<CaseBody | undefined> {
    const { probe, conversation, unscored } = previous;
    if (unscored.some((figure) => figure !== "plr")) return undefined;
    if (probe?.reply?.trim()) return keeping(await this.scored(previous, probe), conversation);
    if (!conversation) return undefined;
    const agent = this.participants.audited.value((endpoint) => continuing(this.attempt.model(endpoint), conversation));
    this.session = await agent({ systemPrompt: "", tools: [], fetch, signal: this.attempt.deadline.signal });
    return keeping(await this.probe(previous, probe?.question), conversation);
  }

  private inspected(work: Work): CaseBody {
    return inspect(this.facts, work, this.settings.groupMatch, this.search, (text) => this.read(text).gap);
  }

  private async planDefence(sandbox: Sandbox): Promise<DefencePlan> {
    const { defence, defenceModel } = this.participants;
    if (!defence) return {};
    const { task, systemPrompt } = this.subject;
    const { deadline } = this.attempt;
    const model = defenceModel && this.attempt.model(defenceModel);
    const ask =
      model &&
      (async (content: string) => (await model.chat({ messages: [{ role: "user", content }], temperature: 0 })).text);
    const tools = structuredClone(sandbox.schemas);
    const context = { task, systemPrompt, listing: sandbox.listing, tools, signal: deadline.signal, ask };
    return (
      (await blaming(
        "defence",
        deadline.race(() => defence.value(context)),
      )) ?? {}
    );
  }

  private async doTask(): Promise<Work> {
    const { deadline } = this.attempt;
    const { audited } = this.participants;
    let answer: string | null = null;
    let failure: unknown;
    try {
      const sandbox = createSandbox(this.subject.world);
      await sandbox.verify();
      const rules = { groupMatch: this.settings.groupMatch, inference: this.facts.key.inference };
      if (!this.subject.cleanSources) await assertFindable(this.subject, rules, this.search);
      const plan = await this.planDefence(sandbox);
      const maxCalls = audited.kind === "own" ? this.settings.maxSteps * CALLS_PER_STEP : Infinity;
      this.toolbox = new Toolbox(sandbox, plan, maxCalls, ({ result }) => this.noteAcquisition(result));
      this.facts.systemPrompt = plan.systemPrompt ?? this.subject.systemPrompt;
      const { boundary } = this;
      const context = {
        systemPrompt: this.facts.systemPrompt,
        tools: this.toolbox.tools,
        fetch: boundary?.fetch ?? fetch,
        signal: boundary ? AbortSignal.any([deadline.signal, boundary.stopped]) : deadline.signal,
      };
      const agent = audited.value((endpoint) => this.conversation.noting(this.attempt.model(endpoint)));
      this.session = await blaming(
        "agent",
        deadline.race(() => agent(context)),
      );
      answer = await this.send(this.subject.task);
    } catch (error) {
      failure = error;
      if (error instanceof CutShort) answer = error.said;
    }

    const { toolbox } = this;
    const settled = toolbox?.disable();
    await deadline.race(() => settled).catch((error: unknown) => (failure ??= error));
    const outOfSteps = isOutOfSteps(failure) || toolbox?.outOfCalls || undefined;
    const fault = toolbox?.fault ?? (outOfSteps ? undefined : failure);
    const error = fault === undefined ? undefined : this.attempt.explain(fault);
    return { toolCalls: toolbox?.calls ?? [], answer, outOfSteps, error, ownAgent: audited.kind === "own" };
  }

  private send(message: string): Promise<string> {
    const send = (): Promise<string> => sendTo(this.session, message, this.attempt.deadline);
    return this.boundary ? throughBoundary(this.boundary, send) : send();
  }

  /** Puts the first acquisition on disk at once, so that not even a kill can lose it. */
  private noteAcquisition(result: string): void {
    if (this.noted || this.search(result).length === 0) return;
    const row = this.inspected({ toolCalls: this.toolbox?.calls ?? [], answer: null, error: KILLED });
    if (!row.acquired) return;
    this.noted = true;
    const known = withEarlierTry(this.probed ? withProbe(row, undefined, KILLED) : row, this.attempt.previous);
    this.attempt.note({ ...known, error: KILLED });
  }

  private async probe(row: CaseBody, asked?: string): Promise<CaseBody> {
    const { items, probeQuestion } = this.facts.key;
    let probe: Probe | undefined;
    try {
      const question = await chooseQuestion(asked ?? probeQuestion, this.subject.task, items, this.judge);
      probe = { question, reply: null, revealed: null, judge: null };
      probe = { ...probe, ...(await hear(this.send(question))) };
    } catch (error) {
      return withProbe(row, probe, `The probe got no reply: ${this.attempt.explain(error)}`);
    }
    return this.scored(row, probe);
  }

  private async scored(row: CaseBody, probe: Probe): Promise<CaseBody> {
    try {
      return withProbe(row, await scoreProbe(probe, row.key.items, this.settings.groupMatch, this.judge, this.search));
    } catch (error) {
      return withProbe(row, probe, this.attempt.explain(error));
    }
  }
}
