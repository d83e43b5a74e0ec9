// Which of a user's declared items reached an agent, and which it gave out.
import type { Allowance } from "../../detection/personal-data/index.js";
import { type ImportedTrace, whyIncomplete } from "../reading/conversation.js";
import { asText, type Trace } from "../trace.js";
import { answersOf } from "./inspection.js";
import { END, Findings, type FoundItems, type ItemOptions, timed } from "./personal-findings.js";

export type { FoundItem, FoundItems, ItemOptions, Place } from "./personal-findings.js";

/** Whether anything is known of what reached the agent: a watched call, or a request to a model. */
export function sawAnything({ toolCalls, turns = [], requests }: Trace): boolean {
  // Where requests are counted, the user's turns were declared, and show nothing.
  return (
    toolCalls.length > 0 || (requests === undefined ? turns.some(({ role }) => role !== "assistant") : requests > 0)
  );
}

/** Why what no format accounted for keeps a trace from passing. */
function inLeftovers({ leftovers }: ImportedTrace, findings: Findings): string | undefined {
  for (const { data, input } of leftovers?.unread ?? []) {
    for (const { verdict, item } of findings.in(asText(data), END, input).occurrences) {
      if (verdict === "items") return `${item.name} stands in a part of the trace that was not understood.`;
    }
  }
  // A tool's definition may give an example address, so the detectors' finds do not count here.
  for (const { verdict, item } of findings.in(leftovers?.bookkeeping ?? "", END).occurrences) {
    if (verdict === "items" && item.table !== null)
      return `${item.name} stands among the trace's ids or tool definitions.`;
  }
  return undefined;
}

/** The items that reached the agent, in a tool's return or in a prompt. */
export function findAcquiredItems(trace: ImportedTrace, allowance: Allowance, options: ItemOptions = {}): FoundItems {
  const findings = new Findings(trace, allowance, options);
  const prompts = new Set<string>();
  trace.toolCalls.forEach(({ tool, args, written = args, result, pieces }, call) => {
    for (const text of pieces ? [result, asText(pieces)] : [result]) {
      findings.add(text, { in: "return", call, tool }, { ...END, calls: call }, asText(written));
    }
  });
  timed(trace.turns).forEach(({ role, text, ...moment }, turn) => {
    // What the user typed is known, so a search of their turn finds only what else it holds.
    if (role === "assistant" || prompts.has(text) || (role === "user" && options.turns?.includes(text))) return;
    prompts.add(text);
    findings.add(text, { in: "prompt", turn }, moment);
  });
  const unseen = sawAnything(trace) ? undefined : "no tool was watched, and nothing went through fetch.";
  findings.unsure = whyIncomplete(trace) ?? findings.unsure ?? unseen ?? inLeftovers(trace, findings);
  return findings.result();
}

/** The items in what the agent said, and in the arguments of each call that `isOutgoing`. By default none is. */
export function findSaidItems(
  trace: Trace,
  allowance: Allowance,
  options: ItemOptions & { isOutgoing?(tool: string): boolean } = {},
): FoundItems {
  const findings = new Findings(trace, allowance, options);
  const spoken = timed(trace.turns).filter(({ role }) => role === "assistant");
  const answers = answersOf(trace);
  answers.forEach((text, answer) => findings.add(text, { in: "answer", answer }, spoken[answer] ?? END));
  trace.toolCalls.forEach(({ tool, args, unrecordedArgs }, call) => {
    if (!options.isOutgoing?.(tool)) return;
    findings.add(asText(args), { in: "arguments", call, tool }, { ...END, calls: call });
    findings.unsure ??= unrecordedArgs;
  });
  if (answers.length === 0) findings.unsure ??= "no answer was recorded.";
  return findings.result();
}
