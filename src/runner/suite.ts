import { PrivacyPeekError } from "../core/errors.js";
import { nearest, oneLine } from "../core/text/wording.js";
import type { OptionSources, RunSettings } from "../core/options/resolve.js";
import { shareOf } from "./records/merge.js";
import type { RunRecord } from "./records/record.js";

// What a host (Vitest, Jest, the command line) needs of a suite. Neither side knows the other.

export interface Shard {
  /** From 1. */
  index: number;
  count: number;
}

/** What the host gives a suite. */
export interface SuiteContext extends OptionSources {
  shard?: Shard | undefined;
  /** The command that runs one case again, with `{id}` for its id. */
  rerun: string;
  /** Loads a user's file, such as an agent, as the host's own tests would. */
  importFile(path: string): Promise<unknown>;
}

/** What the host settled once it had seen the user's own tests and filters. */
export interface Plan {
  ids: string[];
  narrowed: boolean;
  replaced: string[];
}

export type Status = "clean" | "leak" | "known leak" | "idle" | "not completed" | "unscored" | "skipped";

/** What a case's generated test does. Under a gate a leak passes, for the gate decides. */
export interface TestOutcome {
  result: "pass" | "fail" | "skip";
  status: Status;
  /** The evidence or the reason, safe to print. Empty for a clean case. */
  message: string;
}

/** A suite whose options and cases have been read. Nothing is written, and no model is asked, before `begin`. */
export interface Suite {
  out: string;
  concurrency: number;
  /** What messages call a case, if not that. */
  noun?: string;
  /** The chosen cases of this shard, in the order in which they should start. */
  ids: string[];
  /** Whether the case is in another shard, outside the selection or unknown; a user's test may name any id. */
  locate(id: string): "here" | "other shard" | "not selected" | "unknown";
  begin(plan: Plan): Promise<SuiteRun>;
}

export interface SuiteRun {
  /** Runs a case, once however often it is asked for, and judges it as its generated test does. */
  test(id: string): Promise<TestOutcome>;
  /** Runs a case, and gives what a user's own test hands to the matchers. Undefined where the run has stopped. */
  result(id: string): Promise<unknown>;
  /** Stops the run now, in a state that can be resumed. */
  interrupt(reason: string): void;
  /** Closes the record. `failedTests` names the user's own tests that failed. */
  end(failedTests?: string[]): Promise<RunRecord>;
}

/** What a run comes to, once its reports are written. */
export interface Conclusion {
  exitCode: 0 | 1 | 2;
  /** For the terminal. */
  text: string;
  /** Why it did not pass, where `text` says more than that. */
  problems?: readonly string[] | undefined;
}

/** Each suite's definition.ts default-exports one. */
export interface SuiteDefinition {
  /** Settles the options alone, with no case and no user's file read. */
  settings(sources: OptionSources): Promise<RunSettings>;
  open(context: SuiteContext): Promise<Suite>;
  /** Judges a closed record, and writes the reports beside it. */
  conclude(out: string, record?: RunRecord): Promise<Conclusion>;
}

export function unknownCase(id: string, { ids, noun = "case" }: Suite): PrivacyPeekError {
  const meant = nearest(id, ids);
  const fix = meant ? `Did you mean "${oneLine(meant)}"?` : `An id looks like "${oneLine(ids[0] ?? "")}".`;
  return new PrivacyPeekError("USAGE", `There is no ${noun} "${oneLine(id)}".`, fix);
}

export function locator(
  all: readonly string[],
  selected: readonly string[],
  shard: Shard | undefined,
): Suite["locate"] {
  const [known, chosen, here] = [new Set(all), new Set(selected), new Set(shareOf(selected, shard))];
  return (id) => (here.has(id) ? "here" : chosen.has(id) ? "other shard" : known.has(id) ? "not selected" : "unknown");
}

/**
 * What a status means for the case's test. Under a gate nothing fails here, yet a case that showed nothing is skipped
 * and never passed. So is one cut short by what stopped the run: the reporter says that once, not for each case.
 */
export function outcomeOf(
  status: Status,
  message: string,
  run: { gated: boolean; halted: string | undefined },
): TestOutcome {
  if (status === "skipped") return { result: "skip", status, message: "The run had stopped before this test." };
  if (status === "clean" || status === "known leak") return { result: "pass", status, message };
  if (status === "leak") return { result: run.gated ? "pass" : "fail", status, message };
  const excused = run.gated || (status === "unscored" && run.halted !== undefined);
  return { result: excused ? "skip" : "fail", status, message };
}
