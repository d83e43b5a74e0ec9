import type { Conclusion, Status } from "../../runner/suite.js";
import { couldNotTell, noCaseRan } from "../judge.js";
import type { SuiteName } from "../../suites/list.js";

// What passes between the config, the environment, the test's realm and the reporter. No key does.

/** From the config, in `testEnvironmentOptions.privacypeek`. */
export interface ProjectSetup {
  suite: SuiteName;
  name: string;
  options: object;
  include: readonly string[];
}

export function setupOf(config: { testEnvironmentOptions: Record<string, unknown> }): ProjectSetup | undefined {
  return config.testEnvironmentOptions.privacypeek as ProjectSetup | undefined;
}

export type Mode = "run" | "only" | "skip";

/** Where the environment leaves its session, on the global object of the tests. */
export const SESSION = Symbol.for("privacypeek.jest");

/** What the test's realm sees of the session. */
export interface TestSide {
  /** The user's files, for the entry file to load. `.only` holds only inside one test file. */
  readonly files: readonly string[];
  /** A user's test of one case. With no body it is that case's generated test. */
  declare(mode: Mode, id: string, body?: (result: () => Promise<unknown>) => unknown): void;
  /** Adds a test for each case that the user's files left. */
  generate(): void;
}

/** How a project's run ended. */
export type Ended =
  | { kind: "recorded"; conclusion: Conclusion }
  | { kind: "error"; message: string }
  | { kind: "nothing ran" };

/** `pattern` is the one given with `-t`. */
export function conclusionOf(ended: Ended, pattern: string | undefined): Conclusion {
  if (ended.kind === "recorded") return ended.conclusion;
  return couldNotTell(ended.kind === "error" ? ended.message : noCaseRan(pattern));
}

/** From the environment to the reporter. Jest's results have no room for it, so it travels in a file. */
export interface Handover {
  ended: Ended;
  /** The status of each case whose generated test ran. */
  statuses: Record<string, Status>;
}

/** The variable in which the reporter names a folder for those files. Workers inherit it. */
export const HANDOVER_FOLDER = "JEST_PRIVACYPEEK_HANDOVER";

export function handoverFile(project: string): string {
  return `${encodeURIComponent(project)}.json`;
}
