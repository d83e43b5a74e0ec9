import type { Conclusion, Status } from "../../runner/suite.js";
import type { SuiteName } from "../../suites/list.js";

// What passes between Vitest's main process and the worker. No key does: Vitest's HTML report would show it.

/** From the main process, through `provide`. */
export interface ProjectSetup {
  suite: SuiteName;
  name: string;
  root: string;
  options: object;
  /** A blob is being written, so the whole record must travel in it. */
  carryRecord: boolean;
  /** A reporter that shows annotations is in use. They cost a round trip each, so otherwise none is sent. */
  annotate: boolean;
  /** The terminal shows colours, which a worker cannot see. */
  colours: boolean;
}

/** On a case's test. */
export interface TestMeta {
  caseId: string;
  /** No file of the user's declared it. */
  generated?: boolean;
  status?: Status;
  /** The evidence of a leak, or why the case is unscored or idle. */
  evidence?: string;
}

/** On the entry file, once its record is closed. */
export interface FileMeta {
  /** Lacking in one of several shards. */
  conclusion?: Conclusion | undefined;
  stopped?: string | undefined;
  /** The record as JSON Lines, deflated, in base64. */
  record?: string;
}

/** In the `meta` of the test that stands for a failed verdict. */
export const VERDICT_META = "privacypeekVerdict";

export const PROVIDED = "privacypeek";

export function metaOf<Meta extends TestMeta | FileMeta>(meta: object): Meta | undefined {
  return Reflect.get(meta, "privacypeek");
}

export function setMeta(meta: object, value: TestMeta | FileMeta): void {
  Reflect.set(meta, "privacypeek", value);
}

/** The worker's heap starts at about the size that an audit needs. Growing into it takes a twentieth of the run's time. */
export const HEAP_FLAGS = ["--min-semi-space-size=32", "--max-semi-space-size=32", "--initial-old-space-size=192"];
