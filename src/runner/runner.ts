import { randomUUID } from "node:crypto";
import pLimit from "p-limit";
import { isStopRun, messageOf, StopRun } from "../core/errors.js";
import { counted, oneLine, someOf } from "../core/text/wording.js";
import { ownTurn } from "../core/turns.js";
import type { Boundary, BoundarySettings } from "../models/boundary/boundary.js";
import type { ChatModel, Endpoint, ModelPool, Usage } from "../models/chat.js";
import { createModelPool, requestIdentity } from "../models/pool.js";
import { createRedactor, redactLeaves, type Redactor } from "../models/redact.js";
import type { Environment } from "../core/options/env.js";
import type { RunSettings } from "../core/options/resolve.js";
import { Journal } from "./records/journal.js";
import {
  NO_USAGE,
  nounOf,
  RECORD_VERSION,
  totalUsage,
  type BaseRow,
  type Ending,
  type Header,
  type RecordFormat,
  type RunRecord,
} from "./records/record.js";
import { startDeadline, TimedOut, type Deadline } from "./deadline.js";
import type { Plan } from "./suite.js";

/** A suite's own part of a row. The runner adds the rest. */
export type RowBody<Row extends BaseRow> = Omit<Row, "caseId" | "repeat" | "usage">;

/** What one try at one case is given. */
export interface Attempt<Row extends BaseRow> {
  caseId: string;
  repeat: number;
  /** The row of a try that did not end cleanly, before a resume. */
  previous: Row | undefined;
  deadline: Deadline;
  /** A model of the run's pool, bound to this attempt's deadline, repeat and token count. */
  model(endpoint: Endpoint): ChatModel;
  /** A `fetch` for a user's agent, bound likewise, and under the run's replay and budget. */
  boundary(settings: Pick<BoundarySettings, "trace" | "sample" | "mask" | "out">): Promise<Boundary>;
  /** The text for a row's `error`. An error that every case would meet also stops the run. */
  explain(error: unknown): string;
  /** Keeps what is known so far, in case the process is killed before the case ends. */
  note(row: RowBody<Row> & { error: string }): void;
}

export interface RunSpec<Details, Row extends BaseRow> {
  format: RecordFormat<Details, Row> & { suite: string };
  settings: RunSettings;
  env: Environment;
  plan: Plan;
  header: Pick<Header<Details>, "identity" | "details" | "rerun" | "shard">;
  /** Runs a case. It turns errors into the row's `error`; one that it throws stops the run. */
  attempt(attempt: Attempt<Row>): Promise<RowBody<Row>>;
}

/** When this many cases have timed out and none has ended in time, the rest would only wait too. */
const HOPELESS_TIMEOUTS = 30;

/** What all suites share: the record, concurrency, repeats, resume, the budget and stopping. */
export class Runner<Details, Row extends BaseRow> {
  readonly warnings = new Set<string>();
  /** The repeats of each case that gave a row. The rows themselves are the journal's to keep. */
  private readonly cases = new Map<string, Promise<number[]>>();
  private readonly interruption = new AbortController();
  private readonly pool: ModelPool;
  private readonly limit: pLimit.Limit;
  private readonly redact: Redactor;
  private readonly started = new Set<string>();
  private stopped: string | undefined;
  private earlyStop: Ending["earlyStop"];
  private timeouts: number | undefined = 0;

  private constructor(
    private readonly spec: RunSpec<Details, Row>,
    private readonly journal: Journal<Details, Row>,
  ) {
    const { replay, recordings, maxTokens, concurrency, api, reasoningEffort } = spec.settings;
    this.pool = createModelPool({
      replay,
      recordings,
      maxTokens,
      api,
      reasoningEffort,
      spent: journal.spent,
      secrets: spec.env.secrets(),
    });
    this.limit = pLimit(concurrency);
    this.redact = createRedactor(spec.env.secrets());
  }

  static async start<Details, Row extends BaseRow>(spec: RunSpec<Details, Row>): Promise<Runner<Details, Row>> {
    const { format, settings, plan } = spec;
    const header: Header<Details> = {
      formatVersion: RECORD_VERSION,
      suite: format.suite,
      runId: randomUUID(),
      startedAt: new Date().toISOString(),
      repeats: settings.repeats,
      gate: settings.gate ?? null,
      narrowed: plan.narrowed,
      replaced: plan.replaced,
      ...spec.header,
      identity: { ...spec.header.identity, ...requestIdentity(settings) },
      plan: plan.ids,
    };
    return new Runner(spec, await Journal.open(settings.out, header, format, settings.resume));
  }

  get header(): Header<Details> {
    return this.journal.header;
  }

  /** Why cases that have not started will not: the run has stopped, or has been decided. */
  get halted(): string | undefined {
    return this.stopped ?? (this.earlyStop && "The run stopped early, for its gate was decided.");
  }

  /** The rows of a case, one for each repeat. It runs once, however often it is asked for. */
  rows(caseId: string): Promise<Row[]> {
    const asked = this.cases.get(caseId);
    if (asked) return asked.then((repeats) => repeats.flatMap((repeat) => this.journal.row(caseId, repeat) ?? []));
    const repeats = Array.from({ length: this.spec.settings.repeats }, (_, index) => this.row(caseId, index + 1));
    const rows = Promise.all(repeats).then((each) => each.filter((row) => row !== undefined));
    this.cases.set(
      caseId,
      rows.then((each) => each.map(({ repeat }) => repeat)),
    );
    return rows;
  }

  private async row(caseId: string, repeat: number): Promise<Row | undefined> {
    const previous = this.journal.row(caseId, repeat);
    if (previous && previous.error === undefined) return previous;
    return this.limit(async () => {
      // An agent that never waits would otherwise keep timers, signals and the host's messages out for the whole run.
      await ownTurn();
      if (this.stopped !== undefined || (this.earlyStop && !this.started.has(caseId))) return undefined;
      this.started.add(caseId);
      const deadline = startDeadline(this.spec.settings.timeout, this.interruption.signal, nounOf(this.header));
      try {
        const row = await this.attempt(caseId, repeat, previous, deadline);
        this.journal.append(row);
        this.countTimeouts(deadline.signal.reason);
        return row;
      } catch (error) {
        this.stop(error);
        return undefined;
      } finally {
        deadline.end();
      }
    });
  }

  private async attempt(caseId: string, repeat: number, previous: Row | undefined, deadline: Deadline): Promise<Row> {
    let usage: Usage = previous?.usage ?? NO_USAGE;
    const boundaries: Boundary[] = [];
    const spent = (): Usage => totalUsage([usage, ...boundaries.map((each) => each.usage())]);
    const whole = (body: RowBody<Row>): Row =>
      redactLeaves({ caseId, repeat, ...body, usage: spent() } as Row, this.redact);
    const body = await this.spec.attempt({
      caseId,
      repeat,
      previous,
      deadline,
      model: (endpoint) => {
        const model = this.pool.model(endpoint);
        return {
          name: model.name,
          chat: async (request) => {
            const sample = request.sample === undefined ? repeat : `${repeat}/${request.sample}`;
            const reply = await model.chat(Object.assign({ signal: deadline.signal }, request, { sample }));
            usage = totalUsage([usage, reply.usage]);
            return reply;
          },
        };
      },
      boundary: async (settings) => {
        const { Boundary } = await import("../models/boundary/boundary.js");
        const { replay, recordings, out } = this.spec.settings;
        const run = { replay, recordings, out, meter: this.pool.meter, secrets: this.spec.env.secrets() };
        const boundary = new Boundary({ ...run, sample: `${caseId}#${repeat}`, ...settings, signal: deadline.signal });
        boundaries.push(boundary);
        return boundary;
      },
      explain: (error) => {
        if (isStopRun(error)) this.stop(error);
        return messageOf(error);
      },
      note: (row) => {
        try {
          this.journal.note(Object.assign(whole(row), { error: row.error }));
        } catch (error) {
          this.stop(error);
        }
      },
    });
    return whole(body);
  }

  private countTimeouts(reason: unknown): void {
    this.timeouts = this.timeouts !== undefined && reason instanceof TimedOut ? this.timeouts + 1 : undefined;
    if (this.timeouts === HOPELESS_TIMEOUTS && this.started.size < this.header.plan.length) {
      this.stop(
        `The first ${HOPELESS_TIMEOUTS} ${nounOf(this.header)}s all timed out. Fix what hangs, or raise the timeout option.`,
      );
    }
  }

  /** Starts no more cases. Those under way go on, for their replies are already paid for. */
  private stop(reason: unknown): void {
    this.stopped ??= this.redact(messageOf(reason));
  }

  /** Stops the run, and cuts short the cases that are under way. */
  interrupt(reason: string): void {
    this.stop(reason);
    this.interruption.abort(new StopRun("AGENT", reason));
  }

  stopEarly(decision: NonNullable<Ending["earlyStop"]>): void {
    if (this.started.size < this.header.plan.length) this.earlyStop ??= decision;
  }

  async end(failedTests: string[] = []): Promise<RunRecord<Details, Row>> {
    await Promise.all(this.cases.values());
    const unasked = this.header.replaced.filter((id) => !this.cases.has(id) && !this.journal.row(id, 1));
    if (unasked.length > 0 && this.halted === undefined) {
      const ids = someOf(unasked.map((id) => oneLine(id)));
      this.warnings.add(
        `${counted(unasked.length, nounOf(this.header))} did not run, for your own test never called run(): ${ids}.`,
      );
    }
    const warnings = [...this.journal.notices, ...this.pool.warnings(), ...this.warnings].map(this.redact);
    const usage = this.pool.usage();
    this.pool.close();
    const ending = { usage, warnings, failedTests, stopped: this.stopped, earlyStop: this.earlyStop };
    return this.journal.end(ending, new Set(unasked));
  }
}
