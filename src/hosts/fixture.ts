import { PrivacyPeekError } from "../core/errors.js";
import { oneLine } from "../core/text/wording.js";
import { readEnvironment } from "../core/options/env.js";
import { noteSurroundings } from "../report/surroundings.js";
import type { RunRecord } from "../runner/records/record.js";
import {
  unknownCase,
  type Conclusion,
  type Suite,
  type SuiteContext,
  type SuiteDefinition,
  type SuiteRun,
} from "../runner/suite.js";
import { loadSuite, type SuiteName } from "../suites/list.js";
import { couldNotTell } from "./judge.js";

/** One suite inside a test runner's worker, from its options to its verdict. The custom environments hold one. */
export class Fixture {
  /** Cases that the user's files have declared a test for. */
  readonly declared = new Set<string>();
  /** Those among them whose test has a body of the user's. */
  readonly replaced = new Set<string>();
  /** It runs one of several shards, so the verdict comes with their merge. */
  sharded = false;
  private definition: SuiteDefinition | undefined;
  private opened: Suite | undefined;
  private run: Promise<SuiteRun> | undefined;
  private ended: Promise<RunRecord | undefined> | undefined;

  async open(name: SuiteName, context: Omit<SuiteContext, "env">): Promise<Suite> {
    noteSurroundings();
    this.sharded = (context.shard?.count ?? 1) > 1;
    this.definition = await loadSuite(name);
    this.opened = await this.definition.open({ ...context, env: readEnvironment(context.root) });
    return this.opened;
  }

  get suite(): Suite {
    if (!this.opened) throw new PrivacyPeekError("USAGE", "The suite has not been opened.");
    return this.opened;
  }

  /** Notes a test of the user's for a case, and says whether it belongs in this run. */
  declare(id: string, { focused, ownBody }: { focused: boolean; ownBody: boolean }): "run" | "skip" | "omit" {
    const place = this.suite.locate(id);
    if (place === "unknown") throw unknownCase(String(id), this.suite);
    if (focused && this.sharded) {
      throw new PrivacyPeekError(
        "USAGE",
        `The test of "${oneLine(id)}" has .only, which cannot be sharded.`,
        "Remove one of the two.",
      );
    }
    if (place === "other shard") return "omit";
    this.declared.add(id);
    if (ownBody) this.replaced.add(id);
    return place === "here" || focused ? "run" : "skip";
  }

  /** Begins the run, once. `plan` is asked only then: which tests will run is known when the first of them does. */
  begin(plan: () => { ids: string[]; narrowed: boolean }): Promise<SuiteRun> {
    this.run ??= (async () => {
      const { ids, narrowed } = plan();
      const unique = [...new Set(ids)];
      return this.suite.begin({ ids: unique, narrowed, replaced: unique.filter((id) => this.replaced.has(id)) });
    })();
    return this.run;
  }

  /** Closes the record. Undefined where the run never began; rejects where it could not. */
  end(failedTests: string[] = []): Promise<RunRecord | undefined> {
    this.ended ??= (async () => (await this.run)?.end(failedTests))();
    return this.ended;
  }

  /** Judges the record that `end` gave, and writes its reports. */
  async conclude(record: RunRecord): Promise<Conclusion> {
    return (this.definition as SuiteDefinition).conclude(this.suite.out, record).catch(couldNotTell);
  }

  /** Ends a run that the test runner left under way, in a state that can be resumed. */
  async abandon(reason: string): Promise<void> {
    if (this.ended) return;
    try {
      (await this.run)?.interrupt(reason);
      await this.end();
    } catch {
      // The record is whole up to its last row, and the reporter says that it is partial.
    }
  }
}
