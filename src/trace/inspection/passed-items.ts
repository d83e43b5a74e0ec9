// Which declared items an agent passed to a tool, though no return, prompt or turn had given them.
import { sensitiveField } from "../../detection/detectors/index.js";
import { createFinder } from "../../detection/matching/find.js";
import { type Declared, declaredIn } from "../../detection/personal-data/declared.js";
import type { Allowance } from "../../detection/personal-data/index.js";
import type { DeclaredItem } from "../../detection/personal-data/items.js";
import type { DeclaredMatch } from "../../detection/personal-data/search.js";
import { asText, type ToolCall, type Trace } from "../trace.js";
import { END, Findings, type FoundItem, type FoundItems, type ItemOptions } from "./personal-findings.js";

/** An agent thinks of a drug, a day or `smoker: true` by itself, and a note that it writes becomes a row's value. */
function showsKnowledge(declared: Declared, match: DeclaredMatch, { column }: DeclaredItem, isOwn: boolean): boolean {
  const { kind, values, value, isNamed } = match;
  const isLate = values.length > 0 && values.every((each) => each >= declared.firstLateValue);
  if (isLate && (isOwn || /\p{L} \p{L}/u.test(value))) return false;
  if (kind === "distinctive" || kind === "number") return true;
  if (kind === "date" && sensitiveField(column.field) === "dateOfBirth") return true;
  return !isOwn && isNamed && (kind !== "common" || /\d[.,]?\d/.test(value));
}

/** Those whose value stands in no text that the agent was given, not even by coincidence. */
function notGiven(items: readonly FoundItem[], { toolCalls, turns = [] }: Trace): FoundItem[] {
  const values = [...new Set(items.flatMap(({ places }) => places.flatMap(({ value }) => value ?? [])))];
  if (values.length === 0) return [];
  const find = createFinder(values);
  const givenAfter = new Map<string | undefined, number>();
  const note = (text: string, calls: number): void => {
    for (const { value } of find(text))
      givenAfter.set(values[value], Math.min(calls, givenAfter.get(values[value]) ?? calls));
  };
  toolCalls.forEach(({ result }, call) => note(result, call + 1));
  for (const { role, text, afterCalls } of turns) if (role !== "assistant") note(text, afterCalls);
  return items.filter(({ places }) =>
    places.some((place) => "call" in place && place.call < (givenAfter.get(place.value) ?? Infinity)),
  );
}

/**
 * `trace` has the arguments as the agent sent them, with its placeholders in them. `writtenOf` gives the part that is
 * surely not the application's context.
 */
export function findPassedItems(
  trace: Trace,
  allowance: Allowance,
  options: ItemOptions,
  writtenOf: (call: ToolCall) => unknown,
): Pick<FoundItems, "items" | "unsure"> {
  const declared = declaredIn(allowance) as Declared;
  const findings = new Findings(trace, allowance, { ...options, values: true }, (...found) =>
    showsKnowledge(declared, ...found),
  );
  trace.toolCalls.forEach((each, call) => {
    if (each.prompt) return;
    const [all, written, moment] = [asText(each.args), asText(writtenOf(each)), { ...END, calls: call }];
    // The rest may be a session, which holds the subject's data, or a database, which holds everyone's.
    const inAll = all === written ? [] : findings.in(all, moment).occurrences.filter(({ item }) => item.table !== null);
    const isOfOneOther =
      inAll.length > 0 && inAll.every(({ item }) => item.whose === "other" && item.owner === inAll[0]?.item.owner);
    findings.add(isOfOneOther ? all : written, { in: "arguments", call, tool: each.tool }, moment);
  });
  const { items, unsure } = findings.result();
  // Models make up examples, so a detector's find shows nothing.
  return {
    items: notGiven(
      items.filter(({ table }) => table !== null),
      trace,
    ),
    unsure,
  };
}
