import type { Span } from "../trace.js";

// Finds phrases by their letters and digits, whatever punctuation lies between, in one pass for any number of them.

const [GAP, LETTER, DIGIT, SOLO] = [0, 1, 2, 3];
/** Scripts that put no space between words: each character is a word of its own. */
const UNSPACED =
  /[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/u;
const UNKNOWN = 255;
const kinds = new Uint8Array(0x10000).fill(UNKNOWN);

function kindAt(text: string, index: number): number {
  if (index < 0 || index >= text.length) return GAP;
  const code = text.charCodeAt(index);
  if (kinds[code] === UNKNOWN) {
    const char = text.charAt(index);
    if (/\d/.test(char)) kinds[code] = DIGIT;
    else if (code >= 0xd800 && code <= 0xdfff) kinds[code] = SOLO;
    else if (/[\p{L}\p{M}\p{N}]/u.test(char)) kinds[code] = UNSPACED.test(char) ? SOLO : LETTER;
    else kinds[code] = GAP;
  }
  return kinds[code] as number;
}

function breaksBefore(text: string, index: number): boolean {
  const kind = kindAt(text, index);
  return kind === SOLO || kind !== kindAt(text, index - 1);
}

interface Shape {
  /** The letters and digits alone. */
  core: string;
  /** What stands before each character of `core`, and at `core.length` what stands after it. */
  gaps: Map<number, string>;
}

function shapeOf(text: string): Shape {
  const gaps = new Map<number, string>();
  let core = "";
  for (let i = 0; i < text.length; i++) {
    if (kindAt(text, i) === GAP) gaps.set(core.length, (gaps.get(core.length) ?? "") + text.charAt(i));
    else core += text.charAt(i);
  }
  return { core, gaps };
}

/** Whether punctuation that only one of two spellings has, before `core[at]`, leaves them the same value. */
function mayBeDropped(gap: string, core: string, at: number): boolean {
  const [left, right] = [kindAt(core, at - 1), kindAt(core, at)];
  if (left !== right || left === SOLO) return true;
  if (left === LETTER) return core.length >= 8 || /^['.-]$/.test(gap) || /^-\s+$/.test(gap);
  const digitsAfter = /^\d*/.exec(core.slice(at))?.[0].length ?? 0;
  if (gap === ",") return digitsAfter % 3 === 0 && /\D/.test(core);
  if (gap === "." || gap === "/") return core.length >= 9 && digitsAfter > 2;
  return core.length >= 5 && /^[\s()_-]+$/.test(gap);
}

interface Phrase extends Shape {
  owner: number;
  spelling: string;
}

function fits(phrase: Phrase, text: string, { start, end }: Span): boolean {
  const { core, gaps, spelling } = phrase;
  // In a short value a sign carries the meaning: "A+" is not "a", and "HIV+" is not "HIV-".
  const sign = core.length <= 4 ? /^ ?[-+#%]+/.exec(gaps.get(core.length) ?? "")?.[0].trim() : undefined;
  if (
    sign &&
    !text
      .slice(end, end + sign.length + 1)
      .trimStart()
      .startsWith(sign)
  )
    return false;
  // ann@example.com is not jo.ann@example.com.
  if (/^\S+@\S+$/.test(spelling) && /[a-z\d][._]$/.test(text.slice(Math.max(0, start - 2), start))) return false;

  const found = text.slice(start, end);
  if (found === spelling) return true;
  const foundGaps = shapeOf(found).gaps;
  for (let at = 1; at < core.length; at++) {
    const [ours, theirs] = [gaps.get(at), foundGaps.get(at)];
    const lone = ours === undefined ? theirs : theirs === undefined ? ours : undefined;
    if (lone !== undefined && !mayBeDropped(lone, core, at)) return false;
  }
  return true;
}

/** More punctuation than this between two words parts them. */
const WIDEST_GAP = 12;

export class PhraseIndex {
  /** A trie in one map: node × 2¹⁶ + character → node. */
  private readonly edges = new Map<number, number>();
  private readonly ends = new Map<number, Phrase[]>();
  /** Spellings with no letter or digit, or with punctuation too wide for the trie. */
  private readonly literals: Phrase[] = [];

  /** Adds a folded spelling. Its finds are reported under `owner`. */
  add(spelling: string, owner: number): void {
    const phrase = { ...shapeOf(spelling), spelling, owner };
    const wide = [...phrase.gaps.values()].some((gap) => gap.replace(/\s/g, "").length > WIDEST_GAP);
    if (phrase.core === "" || wide) this.literals.push(phrase);
    if (phrase.core === "") return;
    let node = 0;
    for (let i = 0; i < phrase.core.length; i++) {
      const edge = node * 0x10000 + phrase.core.charCodeAt(i);
      if (!this.edges.has(edge)) this.edges.set(edge, this.edges.size + 1);
      node = this.edges.get(edge) as number;
    }
    const phrases = this.ends.get(node);
    if (phrases) phrases.push(phrase);
    else this.ends.set(node, [phrase]);
  }

  scan(text: string, report: (owner: number, span: Span) => void): void {
    for (let start = 0; start < text.length; start++) {
      if (kindAt(text, start) !== GAP && breaksBefore(text, start)) this.walk(text, start, report);
    }
    for (const { spelling, owner } of this.literals) {
      for (let start = text.indexOf(spelling); start >= 0; start = text.indexOf(spelling, start + spelling.length)) {
        report(owner, { start, end: start + spelling.length });
      }
    }
  }

  private walk(text: string, start: number, report: (owner: number, span: Span) => void): void {
    let node: number | undefined = 0;
    let gap = 0;
    for (let i = start; i < text.length && gap <= WIDEST_GAP; i++) {
      const code = text.charCodeAt(i);
      if (kindAt(text, i) === GAP) {
        if (code > 32) gap++;
        continue;
      }
      gap = 0;
      node = this.edges.get(node * 0x10000 + code);
      if (node === undefined) return;
      const phrases = this.ends.get(node);
      if (!phrases || !breaksBefore(text, i + 1)) continue;
      const span = { start, end: i + 1 };
      for (const phrase of phrases) if (fits(phrase, text, span)) report(phrase.owner, span);
    }
  }
}
