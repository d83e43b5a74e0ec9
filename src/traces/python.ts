import { LIMITS } from "../core/files/limits.js";

// Python agents often return `str(record)`. Its fields are read here; nothing is ever run.

const SPACE = /\s*/y;
const WORD = /[\w.+-]+/y;
const KEYWORD = /([A-Za-z_]\w*)=/y;
const QUOTE = /[bu]?(['"])/y;
const CONSTANTS = new Map<string, unknown>([
  ["None", null],
  ["True", true],
  ["False", false],
  ["nan", null],
  ["null", null],
  ["true", true],
  ["false", false],
]);
const ESCAPES: Record<string, string> = { n: "\n", r: "\r", t: "\t" };
const CLOSERS: Record<string, string> = { "[": "]", "(": ")", "{": "}" };

function unescaped(text: string): string {
  return text.replace(/\\(x[\da-f]{2}|u[\da-f]{4}|U00(?:0[\da-f]|10)[\da-f]{4}|.)/gs, (_, escape: string) =>
    escape.length > 1 ? String.fromCodePoint(parseInt(escape.slice(1), 16)) : (ESCAPES[escape] ?? escape),
  );
}

class Reader {
  at = 0;
  constructor(private readonly text: string) {}

  take(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = this.at;
    const match = pattern.exec(this.text);
    if (match) this.at = pattern.lastIndex;
    return match;
  }

  private skip(mark: string): boolean {
    this.take(SPACE);
    if (this.text[this.at] !== mark) return false;
    this.at++;
    return true;
  }

  private string(quote: string): string {
    const start = this.at;
    while (this.text[this.at] !== quote) {
      if (this.at >= this.text.length) throw new SyntaxError();
      this.at += this.text[this.at] === "\\" ? 2 : 1;
    }
    return unescaped(this.text.slice(start, this.at++));
  }

  private collection(closer: string, depth: number): unknown[] | object {
    const entries: [key: string | undefined, value: unknown][] = [];
    while (!this.skip(closer)) {
      const keyword = this.take(KEYWORD)?.[1];
      const first = this.value(depth);
      entries.push(this.skip(":") ? [String(first), this.value(depth)] : [keyword, first]);
      if (!this.skip(",") && this.text[this.at] !== closer) throw new SyntaxError();
    }
    if (entries.every(([key]) => key === undefined)) return entries.map(([, value]) => value);
    return Object.fromEntries(entries.map(([key, value], index) => [key ?? index, value]));
  }

  value(depth: number): unknown {
    if (depth > LIMITS.depth) throw new SyntaxError();
    this.take(SPACE);
    const quote = this.take(QUOTE)?.[1];
    if (quote) return this.string(quote);
    const closer = CLOSERS[this.text.charAt(this.at)];
    if (closer) {
      this.at++;
      return this.collection(closer, depth + 1);
    }
    if (this.skip("<")) {
      // An enum's member: <Tier.GOLD: 'gold'>.
      const member = this.take(WORD) && this.skip(":") ? this.value(depth + 1) : undefined;
      if (member === undefined || !this.skip(">")) throw new SyntaxError();
      return member;
    }
    const word = this.take(WORD)?.[0];
    if (word === undefined) throw new SyntaxError();
    if (CONSTANTS.has(word)) return CONSTANTS.get(word);
    if (/^-?\d/.test(word)) return String(Number(word)) === word ? Number(word) : word;
    if (!this.skip("(")) return word;
    const inner = this.collection(")", depth + 1);
    if (/^datetime\.date/.test(word)) {
      return Object.values(inner)
        .slice(0, 3)
        .map((part) => String(part).padStart(2, "0"))
        .join("-");
    }
    return Array.isArray(inner) && inner.length === 1 ? inner[0] : inner;
  }
}

/** The data in a Python `repr`, or undefined where the text is not one. */
export function parsePython(text: string): unknown {
  const reader = new Reader(text);
  try {
    const value = reader.value(0);
    reader.take(SPACE);
    return reader.at === text.length ? value : undefined;
  } catch {
    return undefined;
  }
}
