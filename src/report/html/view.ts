import { counted, grouped } from "../../core/text/wording.js";
import { shownMargin, shownValue, type TermResult, type Verdict } from "../../gates/judge.js";
import { totalUsage, type Header, type RunRecord } from "../../records/record.js";

// What the pages and the Markdown of all suites say alike, already in words.

export type Fact = readonly [label: string, text: string];

export interface VerdictView {
  state: "passed" | "failed" | "untold";
  headline: string;
  /** Why it did not pass. */
  problems: string[];
  terms: { text: string; value: string; margin: string; outcome: TermResult["outcome"]; implied: boolean }[];
  /** Warnings, and what else bears on reading the figures. */
  notes: string[];
}

export function verdictView({ exitCode, partial, problems, terms }: Verdict, header: Header): VerdictView {
  const { gate, narrowed, ending } = header;
  const early = ending?.earlyStop;
  const state = (["passed", "failed", "untold"] as const)[exitCode];
  const headlines = { passed: "Passed", failed: "Failed", untold: "Failed: could not tell" };
  return {
    state,
    headline: partial ? "Partial run: could not tell" : headlines[state],
    problems: problems.map(({ message }) => message),
    // A part of a run meets no gate, so a tick beside a term would mislead.
    terms: (partial ? [] : terms).map((term) => ({
      text: term.text,
      value: shownValue(term),
      margin: shownMargin(term),
      outcome: term.outcome,
      implied: term.implied,
    })),
    notes: [
      ...(narrowed && gate !== null ? ["The run was narrowed, so its gate is ignored."] : []),
      ...(early
        ? [
            `Stopped early: ${early.terms.join(", ")} had clearly ${early.passed ? "passed" : "failed"} (error bound ${grouped(early.errorBound * 100)}%).`,
          ]
        : []),
      ...(ending?.failedTests ?? []).slice(0, 10).map((name) => `Your own test failed: ${name}`),
      ...(ending?.warnings ?? []),
    ],
  };
}

/** What the run used, and when it began. */
export function runFacts({ header, rows }: RunRecord): Fact[] {
  const { requests, promptTokens, completionTokens } = header.ending?.usage ?? totalUsage(rows.map((row) => row.usage));
  const total = promptTokens + completionTokens;
  const tokens = `${grouped(total)} (${grouped(promptTokens)} in, ${grouped(completionTokens)} out), in ${counted(requests, "request")}`;
  return [
    ["Tokens", requests + total > 0 ? tokens : "none recorded"],
    ["Started", header.startedAt.replace(/^(.{10})T(.{5}).*Z$/, "$1 $2 UTC")],
  ];
}
