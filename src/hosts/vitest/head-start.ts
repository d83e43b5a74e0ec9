import type { RunRecord } from "../../records/record.js";
import type { Following } from "../../run/suite.js";
import { loadSuite } from "../load-suite.js";
import type { ProjectSetup } from "./protocol.js";

async function follow({ suite, root, options }: ProjectSetup): Promise<Following | undefined> {
  // There, the worker could not replace a record that this process has open.
  if (process.platform === "win32") return undefined;
  const [definition, { readEnvironment }] = await Promise.all([loadSuite(suite), import("../../options/env.js")]);
  return definition.follow?.((await definition.settings({ root, env: readEnvironment(root), config: options })).out);
}

/**
 * Lets Vitest's main process, which is idle while the cases run, begin on the reports. It only saves time: whatever
 * fails here fails again when the run is concluded, which says so.
 */
export class HeadStart {
  private readonly following: Promise<Following | undefined>;
  private due = false;

  constructor(setup: ProjectSetup) {
    this.following = follow(setup).catch(() => undefined);
  }

  /** Results come in batches, and one look serves a whole batch. */
  caseEnded(): void {
    if (this.due) return;
    this.due = true;
    setImmediate(() => {
      this.due = false;
      this.following.then((following) => following?.catchUp()).catch(() => {});
    });
  }

  async record(out: string): Promise<RunRecord | undefined> {
    const following = await this.following;
    return following?.out === out ? following.record() : undefined;
  }
}
