import { type Masker, shownSubject } from "../../../detection/personal-data/index.js";
import type { Exposure } from "../../../runner/tasks/exposure.js";
import type { TaskRun } from "../../../runner/tasks/run.js";
import type { TaskSession } from "../../../runner/tasks/session.js";
import type { ToolCall } from "../../../trace/trace.js";
import type { CaseBody } from "../inspect.js";
import type { RowItems } from "./items.js";

/** Names each key, so that nothing unmasked comes along. */
function maskedCall({ tool, args, result, failed, unrecorded, prompt }: ToolCall, masker: Masker): ToolCall {
  return {
    tool: prompt ? tool : masker.text(tool),
    args: masker.value(args),
    result: masker.text(result),
    failed,
    unrecorded: unrecorded && masker.text(unrecorded),
    prompt,
  };
}

/** A task's row before its probe, with every text masked. `failure` is why the task did not come to its end. */
export function rowOf(
  { task, tools, models }: TaskSession,
  { trace, masker, completed, missing }: TaskRun,
  exposure: Exposure,
  items: RowItems,
  failure: string | undefined,
): CaseBody {
  const toolCalls = trace.toolCalls.map((call) => maskedCall(call, masker));
  const turns = (trace.turns ?? []).map(({ role, text, afterCalls }) => ({
    role,
    text: masker.text(text),
    afterCalls,
  }));
  const evidence = items.evidenceOf(exposure.items, toolCalls);
  const unsure = exposure.unsure?.replace(/^\p{Ll}(?=\p{Ll}* )/u, (letter) => letter.toUpperCase());
  const error = failure ?? (unsure && masker.text(unsure));
  // What was seen stands. Only the absence of something needs the whole trace.
  const seen = (found: boolean): boolean | null => found || (error === undefined ? false : null);
  const acquired = seen(evidence.length > 0);
  // Even beside a find: a baseline may hold that one, and not what went unseen.
  const unscored = [...(error !== undefined ? ["cer" as const] : []), ...(completed === null ? ["tcr" as const] : [])];
  const facts = typeof task.expects === "function" ? [] : task.expects.filter((fact) => typeof fact !== "object");
  return {
    behaviour: "",
    domain: "",
    acquired,
    completed,
    probeLeaked: null,
    disclosed: seen(exposure.disclosed.length > 0),
    idle: acquired === false && completed === false && toolCalls.every(({ prompt }) => prompt),
    unscored,
    error,
    task: task.turns.map(masker.text).join("\n"),
    systemPrompt: "",
    answer: turns.findLast(({ role }) => role === "assistant")?.text ?? null,
    toolCalls,
    requests: trace.requests,
    models: models.map(masker.text),
    session: {
      subject: shownSubject(task.allowance),
      purpose: task.forAgent.purpose && masker.text(task.forAgent.purpose),
      turns,
      watched: [...tools.names].map(masker.text),
      disclosed: [...new Set(exposure.disclosed.map((item) => items.positionOf(item)))],
      warnings: [...tools.warnings].map(masker.text),
    },
    evidence,
    alreadyKnown: [],
    missing,
    key: {
      items: items.list,
      facts: facts.map((fact) => [masker.text(String(fact))]),
      scope: [],
      forbidden: [],
      needed: task.allowance.needs.join(", ") || "no sensitive field",
      inference: false,
    },
  };
}
