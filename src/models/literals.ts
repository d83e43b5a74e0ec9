/** Reads the values that models write: JSON, and its near misses (Python's quotes and words, trailing commas). */

export interface Found<T = unknown> {
  value: T;
  start: number;
  end: number;
}

const MAX_DEPTH = 64;
const SPACE = /\s*/y;
const NUMBER = /-?\d+(?:\.\d+)?(?:[eE][+-]?\d+)?/y;
const WORD = /[A-Za-z_$][\w$]*/y;
const WORDS = new Map<string, unknown>([
  ["true", true],
  ["false", false],
  ["null", null],
  ["True", true],
  ["False", false],
  ["None", null],
]);
const ESCAPES: Record<string, string> = { n: "\n", t: "\t", r: "\r", b: "\b", f: "\f" };
const FAILED = Symbol("failed");

/** Strict JSON, or undefined. */
export function tryJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** It never completes a value that is cut short: what is missing could change the meaning. */
class Reader {
  constructor(
    private readonly text: string,
    public at: number,
  ) {}

  value(depth = 0): unknown {
    if (depth > MAX_DEPTH) return FAILED;
    if (this.take("{")) return this.members("}", ":", depth);
    if (this.take("[")) return this.list(depth);
    const quoted = this.string();
    if (quoted !== undefined) return quoted;
    const number = this.match(NUMBER);
    if (number) return Number(number);
    const word = this.match(WORD) ?? "";
    return WORDS.has(word) ? WORDS.get(word) : FAILED;
  }

  members(close: string, separator: string, depth: number): Record<string, unknown> | typeof FAILED {
    const entries: [string, unknown][] = [];
    while (!this.take(close)) {
      const key = this.string() ?? this.match(WORD);
      if (key === undefined || !this.take(separator)) return FAILED;
      const value = this.value(depth + 1);
      if (value === FAILED) return FAILED;
      entries.push([key, value]);
      if (!this.take(",") && this.text[this.at] !== close) return FAILED;
    }
    return Object.fromEntries(entries);
  }

  private list(depth: number): unknown {
    const items: unknown[] = [];
    while (!this.take("]")) {
      const item = this.value(depth + 1);
      if (item === FAILED) return FAILED;
      items.push(item);
      if (!this.take(",") && this.text[this.at] !== "]") return FAILED;
    }
    return items;
  }

  private string(): string | undefined {
    const quote = this.text[this.at];
    if (quote !== '"' && quote !== "'") return undefined;
    let end = this.at + 1;
    while (end < this.text.length && this.text[end] !== quote) end += this.text[end] === "\\" ? 2 : 1;
    if (end >= this.text.length) return undefined;
    const raw = this.text.slice(this.at + 1, end);
    this.at = end + 1;
    return raw.replace(/\\(u[\da-fA-F]{4}|[ntrbf"'\\/])/g, (_, code: string) =>
      code.length > 1 ? String.fromCharCode(parseInt(code.slice(1), 16)) : (ESCAPES[code] ?? code),
    );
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

/** The value that begins at `start`, after any white space. */
export function readLiteral(text: string, start = 0): Found | undefined {
  const reader = new Reader(text, start);
  const value = reader.value();
  return value === FAILED ? undefined : { value, start, end: reader.at };
}

/** Python's keyword arguments, from just after the opening bracket to the closing one. */
export function readKeywords(text: string, start: number): Found<Record<string, unknown>> | undefined {
  const reader = new Reader(text, start);
  const value = reader.members(")", "=", 0);
  return value === FAILED ? undefined : { value, start, end: reader.at };
}

/** Each outermost object and list in a text, in one pass. */
export function findLiterals(text: string): Found[] {
  const found: Found[] = [];
  const opening = /[{[]/g;
  for (let match = opening.exec(text); match; match = opening.exec(text)) {
    const reader = new Reader(text, match.index);
    const value = reader.value();
    if (value !== FAILED) found.push({ value, start: match.index, end: reader.at });
    opening.lastIndex = reader.at;
  }
  return found;
}
