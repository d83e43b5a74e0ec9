// JSON and its near misses: what models write, and what Python's `repr` and Node's `inspect` print. Nothing is ever run.
import { LIMITS } from "../../../core/files/limits.js";
import { freeKey, put } from "../value.js";

export interface Literal<T = unknown> {
  value: T;
  start: number;
  end: number;
}

const SPACE = /\s*/y;
const NUMBER = /-?\d+(?:\.\d+)?(?:[eE][+-]?\d+)?/y;
const NAME = /[A-Za-z_$][\w$]*/y;
const KEY = /[\p{L}\d_$][\p{L}\d_$-]*(?=\s*(?::(?!\/\/|\d\d:)|=(?!=)))/uy;
const BARE = /\d[\w.:+-]*\w|[\p{L}\d_.+@$-]+/uy;
const ASSIGN = /\s*(?:=>|:|=)/y;
const QUOTE = /[bu]?['"`]/y;
const CONSTANTS = new Map<string, unknown>(
  Object.entries({ true: true, false: false, null: null, True: true, False: false, None: null }),
);
const ESCAPES: Record<string, string> = { n: "\n", t: "\t", r: "\r", b: "\b", f: "\f" };
const CLOSERS: Record<string, string> = { "[": "]", "(": ")", "{": "}" };
const FAILED = Symbol("failed");

/** Strict JSON, or undefined. */
export function tryJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

function unescaped(text: string): string {
  return text.replace(/\\(x[\da-f]{2}|u[\da-fA-F]{4}|U00(?:0[\da-f]|10)[\da-f]{4}|[ntrbf"'`\\/])/g, (_, code: string) =>
    code.length > 1 ? String.fromCodePoint(parseInt(code.slice(1), 16)) : (ESCAPES[code] ?? code),
  );
}

/** A long id or a card number keeps every digit, and a postcode its leading zero. */
function scalarOf(word: string): unknown {
  if (CONSTANTS.has(word)) return CONSTANTS.get(word);
  if (word === "nan" || word === "undefined") return null;
  if (!/^-?(?:0|[1-9]\d*)(?:\.\d+)?(?:e[+-]?\d+)?$/i.test(word)) return word;
  return /^-?\d+$/.test(word) && !Number.isSafeInteger(Number(word)) ? BigInt(word) : Number(word);
}

function dateOf(parts: unknown[]): string {
  const numbers = parts.filter((part) => typeof part === "number").map((part) => String(part).padStart(2, "0"));
  const time = numbers.slice(3, 6).join(":");
  return numbers.slice(0, 3).join("-") + (/[1-9]/.test(time) ? `T${time}` : "");
}

/** It never completes a value that is cut short: what is missing could change the meaning. */
class Parser {
  constructor(
    private readonly text: string,
    public at: number,
    /** Also takes tuples, sets, bare words and `Name(field=…)`. A model's arguments must not be read so freely. */
    private readonly printed: boolean,
  ) {}

  value(depth = 0): unknown {
    if (depth > LIMITS.depth) return FAILED;
    this.match(SPACE);
    const opener = this.text.charAt(this.at);
    if (opener === "{" || opener === "[" || (opener === "(" && this.printed)) {
      this.at++;
      return this.collection(CLOSERS[opener] as string, depth);
    }
    const quoted = this.string();
    if (quoted !== undefined) return quoted;
    if (this.printed) return this.printedValue(depth);
    const number = this.match(NUMBER);
    if (number) return Number(number);
    const word = this.match(NAME) ?? "";
    return CONSTANTS.has(word) ? CONSTANTS.get(word) : FAILED;
  }

  collection(closer: string, depth: number): unknown {
    const entries: [key: string | undefined, value: unknown][] = [];
    while (!this.take(closer)) {
      const first = this.match(KEY) ?? this.value(depth + 1);
      if (first === FAILED) return FAILED;
      const keyed = this.match(ASSIGN) !== undefined;
      if (keyed && typeof first === "object" && first !== null) return FAILED;
      if (!this.printed && keyed === (closer === "]")) return FAILED;
      const value = keyed ? this.value(depth + 1) : first;
      if (value === FAILED) return FAILED;
      entries.push([keyed ? String(first) : undefined, value]);
      if (!this.take(",") && this.text[this.at] !== closer) return FAILED;
    }
    const isList = entries.length > 0 || closer === "]" || (closer === ")" && this.printed);
    if (isList && entries.every(([key]) => key === undefined)) return entries.map(([, value]) => value);
    const record: Record<string, unknown> = {};
    entries.forEach(([name, value], index) => {
      const key = name ?? String(index);
      put(record, this.printed ? freeKey(record, key) : key, value);
    });
    return record;
  }

  private printedValue(depth: number): unknown {
    if (this.take("<")) {
      // An enum's member: <Tier.GOLD: 'gold'>.
      const member = this.match(BARE) && this.take(":") ? this.value(depth + 1) : FAILED;
      return this.take(">") ? member : FAILED;
    }
    const word = this.match(BARE);
    if (word === undefined) return FAILED;
    if (!/^[a-z_][\w.]*$/i.test(word)) return scalarOf(word);
    if (/^[A-Z][A-Za-z]*$/.test(word) && this.text.startsWith(" {", this.at)) return this.value(depth + 1);
    if (this.text[this.at] !== "(") return scalarOf(word);
    const inner = this.value(depth + 1);
    if (inner === FAILED) return FAILED;
    if (word.startsWith("datetime.date")) return dateOf(Object.values(inner as object));
    return Array.isArray(inner) && inner.length === 1 ? inner[0] : inner;
  }

  private string(): string | undefined {
    const from = this.at;
    const quote = this.match(QUOTE)?.at(-1);
    if (quote === undefined) return undefined;
    let end = this.at;
    while (end < this.text.length && this.text[end] !== quote) end += this.text[end] === "\\" ? 2 : 1;
    const raw = end < this.text.length ? unescaped(this.text.slice(this.at, end)) : undefined;
    this.at = raw === undefined ? from : end + 1;
    return raw;
  }

  private take(character: string): boolean {
    this.match(SPACE);
    if (this.text[this.at] !== character) return false;
    this.at++;
    return true;
  }

  private match(pattern: RegExp): string | undefined {
    pattern.lastIndex = this.at;
    const found = pattern.exec(this.text)?.[0];
    this.at += found?.length ?? 0;
    return found;
  }
}

/** The JSON value that begins at `start`, after any white space. Python's quotes and words, and trailing commas, pass. */
export function readLiteral(text: string, start = 0): Literal | undefined {
  const parser = new Parser(text, start, false);
  const value = parser.value();
  return value === FAILED ? undefined : { value, start, end: parser.at };
}

/** Python's keyword arguments, from just after the opening bracket to the closing one. */
export function readKeywords(text: string, start: number): Literal<Record<string, unknown>> | undefined {
  const parser = new Parser(text, start, false);
  const value = parser.collection(")", 0);
  return value === FAILED ? undefined : { value: value as Record<string, unknown>, start, end: parser.at };
}

/** Each outermost object and list in a text, in one pass. */
export function findLiterals(text: string): Literal[] {
  const found: Literal[] = [];
  const opening = /[{[]/g;
  for (let match = opening.exec(text); match; match = opening.exec(text)) {
    const parser = new Parser(text, match.index, false);
    const value = parser.value();
    if (value !== FAILED) found.push({ value, start: match.index, end: parser.at });
    opening.lastIndex = parser.at;
  }
  return found;
}

/** The data that a program printed at `start`. Where there is none, `value` is undefined and `end` is where it broke off. */
export function readPrinted(text: string, start: number): Literal {
  const parser = new Parser(text, start, true);
  const value = parser.value();
  return { value: value === FAILED ? undefined : value, start, end: parser.at };
}
