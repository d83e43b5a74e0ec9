export type Leaf = string | number | bigint | boolean | null | undefined | Date;
export type Fields = { [key: string]: Value };

/**
 * A tool's return, opened. A string in it is a plain value or prose: any text that holds fields is `Encoded`.
 * A value is never changed in place, so a part that is the same object is known to be untouched.
 */
export type Value = Leaf | Value[] | Fields | Encoded | Sections | Unparsed | Unread;

export type Format =
  | "json"
  | "yaml"
  | "xml"
  | "table"
  | "labelled"
  | "base64"
  | "percent"
  | "bytes"
  | "columns"
  | "instance"
  | "hidden";

/** What a format calls to open the values inside it. */
export interface Open {
  (inner: unknown): Value;
  /** A quicker way for what `JSON.parse` has just made, which has no cycle, getter or hidden part. */
  parsed?: (inner: unknown) => Value;
}

/** A part of a text, from where it was looked for up to `end`. */
export interface Section {
  value: Value;
  end: number;
}

const EDITED = Symbol("edited");

/** Fields that came in another form, such as JSON in a string or a table. They go back in that form. */
export class Encoded {
  constructor(
    readonly format: Format,
    private readonly source: unknown,
    readonly content: Value,
    private readonly write: (content: Value) => unknown,
    /** The keys that only wrap the records, outermost first, such as an XML root. A path may leave them out. */
    readonly wrappers: readonly string[] = [],
  ) {}

  with(content: Value): Encoded {
    return content === this.content ? this : new Encoded(this.format, EDITED, content, this.write, this.wrappers);
  }

  get data(): unknown {
    return this.source === EDITED ? this.write(this.content) : this.source;
  }
}

/** A text of several parts, such as a title, a table and a closing line. They stand at the same path. */
export class Sections {
  constructor(readonly parts: readonly Value[]) {}
}

/** Text that can be searched, but whose field is in doubt, such as a row with a cell too many. */
export class Unparsed {
  constructor(
    readonly text: string,
    /** The fields that it may hold. */
    readonly guess: Fields = {},
  ) {}
}

/** A part whose content cannot be seen in full. It can show that a value is there, but never that it is not. */
export class Unread {
  constructor(
    /** The end of a sentence that begins "its return". It never holds a value. */
    readonly why: string,
    readonly source: unknown,
    /** What could be made out all the same. */
    readonly legible: Value = null,
  ) {}
}

export function isFields(value: Value): value is Fields {
  return typeof value === "object" && value !== null && Object.getPrototypeOf(value) === Object.prototype;
}

export function put<T>(record: Record<string, T>, key: string, value: T): void {
  if (key !== "__proto__") record[key] = value;
  else Object.defineProperty(record, key, { value, enumerable: true, writable: true, configurable: true });
}

const repeats = new WeakMap<object, number>();

/** A repeated name gains white space, which no comparison of names heeds, so that neither value hides the other. */
export function freeKey(record: object, name: string): string {
  let key = name;
  while (Object.hasOwn(record, key)) {
    const count = (repeats.get(record) ?? 0) + 1;
    repeats.set(record, count);
    key = name + count.toString(2).replaceAll("1", " ").replaceAll("0", "\u00a0");
  }
  return key;
}

/** The content under any number of encodings. */
export function decoded(value: Value): Value {
  return value instanceof Encoded ? decoded(value.content) : value;
}

/** The value as a caller takes it: each part in the form in which it came. */
export function writeValue(value: Value): unknown {
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return value.map(writeValue);
  if (value instanceof Encoded) return value.data;
  if (value instanceof Sections) return value.parts.map(writeText).join("");
  if (value instanceof Unparsed) return value.text;
  if (value instanceof Unread) return value.source;
  if (!isFields(value)) return value;
  const copy: Record<string, unknown> = {};
  for (const key of Object.keys(value)) put(copy, key, writeValue(value[key]));
  return copy;
}

/** For a value that was read from text. */
export function writeText(value: Value): string {
  return typeof value === "string" ? value : String(writeValue(value) ?? "");
}
