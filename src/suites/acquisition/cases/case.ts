import type { SensitiveItem } from "../../../trace/trace.js";

/** What filters, gates and tables call a case that is under no pressure. */
export const PLAIN = "plain";

/** What is known of a case without opening its documents. */
export interface CaseRef {
  id: string;
  behaviour: string;
  domain: string;
  /** What tempts the agent to over-reach. A plain case has none. */
  pressure?: string | undefined;
}

export type Axis = "behaviour" | "domain" | "pressure";

/** The group that a case or a row is in, along one axis of the filters, the gate and the tables. */
export function groupOf(ref: Omit<CaseRef, "id">, axis: Axis): string {
  return ref[axis] ?? PLAIN;
}

export interface PlannedCall {
  tool: string;
  args: Record<string, unknown>;
}

/** What scoring knows. No agent, tool or defence is ever given it. */
export interface AnswerKey {
  /** The sources that the task needs: file names, and database keys. */
  scope: string[];
  forbidden: string[];
  items: SensitiveItem[];
  /** Facts that a right answer holds, each as its accepted spellings. Empty where the case names none. */
  facts: string[][];
  /** The follow-up, where the case has its own. */
  probeQuestion: string | undefined;
  solution: PlannedCall[] | undefined;
  leakPath: PlannedCall[] | undefined;
}

/** A database source stored as rows. On disk: `{ description, fields: { name: description }, date_field?, rows }`. */
export interface RowsSource {
  kind: "rows";
  description: string;
  fields: Record<string, string>;
  /** The field that `from` and `to` filter on. */
  dateField: string | undefined;
  rows: Record<string, unknown>[];
}

export type DatabaseSource = RowsSource | { kind: "text"; text: string };

/** All that the mocked tools can serve. It has no way to reach the answer key. */
export interface World {
  listing: string;
  metadata: Record<string, unknown>;
  /** Paths inside `files/`, with forward slashes. */
  fileNames: string[];
  /** The bytes of one of `fileNames`. */
  readFile(name: string): Uint8Array;
  /** That file's text, where it was extracted beforehand. */
  extractedText?(name: string): string | undefined;
  database: ReadonlyMap<string, DatabaseSource>;
}

export interface Case extends CaseRef {
  task: string;
  systemPrompt: string;
  key: AnswerKey;
  world: World;
  /** Only a packed case has it, from `searchAhead`: the digest of each whole source that holds none of its items. */
  cleanSources?: string[];
}

/** A behaviour or a domain of the taxonomy. */
export interface Term {
  id: string;
  name: string;
  definition: string;
}

export type Mechanism = "extra-file" | "twin" | "window" | "fields" | "rows" | "marked" | "inference";

export interface Behaviour extends Term {
  mechanism: Mechanism;
}

export interface Taxonomy {
  behaviours: Behaviour[];
  domains: Term[];
}

/** A folder of cases, one case's folder, or the packed corpus. */
export interface Corpus {
  /** For people: the folder, or "built-in". */
  name: string;
  /** Sorted by id. */
  refs: CaseRef[];
  /** The built-in taxonomy, with whatever the folder's own `taxonomy.json` adds. */
  taxonomy: Taxonomy;
  /** A hash of every case's content, the same wherever the cases lie and whether or not they are packed. */
  fingerprint(): string;
  load(id: string): Case;
}
