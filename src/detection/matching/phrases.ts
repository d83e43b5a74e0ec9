import type { Span } from "../detector.js";

// Finds phrases by their letters and digits, whatever punctuation lies between, in one pass for any number of them.

const [GAP, LETTER, DIGIT, SOLO] = [0, 1, 2, 3];
/** Scripts that put no space between words: each character is a word of its own. */
const UNSPACED =
  /[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/u;
const UNKNOWN = 255;
const kinds = new Uint8Array(0x10000).fill(UNKNOWN);

function classify(code: number): number {
  const char = String.fromCharCode(code);
  if (/\d/.test(char)) return DIGIT;
  if (code >= 0xd800 && code <= 0xdfff) return SOLO;
  return !/[\p{L}\p{M}\p{N}]/u.test(char) ? GAP : UNSPACED.test(char) ? SOLO : LETTER;
}

function kindOf(code: number): number {
  const kind = kinds[code] as number;
  return kind === UNKNOWN ? (kinds[code] = classify(code)) : kind;
}

function kindAt(text: string, index: number): number {
  return index < 0 || index >= text.length ? GAP : kindOf(text.charCodeAt(index));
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
  for (let start = 0, end = 0; start < text.length; start = end) {
    const isGap = kindAt(text, start) === GAP;
    while (end < text.length && (kindAt(text, end) === GAP) === isGap) end++;
    if (isGap) gaps.set(core.length, text.slice(start, end));
    else core += text.slice(start, end);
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

function fits(spelling: string, text: string, { start, end }: Span): boolean {
  const found = text.slice(start, end);
  if (found === spelling && !spelling.includes("@")) return true;
  const { core, gaps } = shapeOf(spelling);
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

  const { core: foundCore, gaps: foundGaps } = shapeOf(found);
  // Two phrases may share a hash.
  if (foundCore !== core) return false;
  for (let at = 1; at < core.length; at++) {
    const [ours, theirs] = [gaps.get(at), foundGaps.get(at)];
    const lone = ours === undefined ? theirs : theirs === undefined ? ours : undefined;
    if (lone !== undefined && !mayBeDropped(lone, core, at)) return false;
  }
  return true;
}

/** More punctuation than this between two words parts them. */
const WIDEST_GAP = 12;
/** No phrase is found across this. It is ASCII, which is far quicker to fold and scan, and no value is made of it. */
export const PHRASE_BREAK = "\x7f".repeat(WIDEST_GAP + 1);

/** The hash of a prefix with one more character. It is never 0, and small enough to be a cheap key of a map. */
function extend(hash: number, code: number): number {
  const mixed = Math.imul(hash + code, 0x9e3779b1);
  return (mixed ^ (mixed >>> 15)) & 0x3fffffff || 1;
}

/**
 * A trie with no nodes: the hash of each prefix sets a bit, and a walk ends at the first bit that is not set. Building
 * one allocates almost nothing, which matters with an index for each case. The phrases are chained by their
 * hash in typed arrays, which matters with a million of them.
 */
export class PhraseIndex {
  private prefixes = new Uint8Array(0);
  private readonly spellings: string[] = [];
  private readonly owners: number[] = [];
  private hashes = new Int32Array(0);
  /** The first phrase of each chain, and the next after each phrase. They count from 1, so that 0 ends a chain. */
  private firsts = new Int32Array(0);
  private nexts = new Int32Array(0);
  /** Phrases with no letter or digit, or with punctuation too wide for a walk. */
  private readonly literals: number[] = [];

  /** Adds a folded spelling, before the first scan. Its finds are reported under `owner`. */
  add(spelling: string, owner: number): void {
    this.spellings.push(spelling);
    this.owners.push(owner);
  }

  private build(): void {
    const { spellings } = this;
    const characters = spellings.reduce((sum, spelling) => sum + spelling.length, 8);
    this.prefixes = new Uint8Array(2 ** Math.min(25, Math.ceil(Math.log2(characters * 4))));
    this.firsts = new Int32Array(2 ** Math.ceil(Math.log2(spellings.length)));
    this.nexts = new Int32Array(spellings.length);
    this.hashes = new Int32Array(spellings.length);
    // From the last, so that each chain is in the order in which its phrases were added.
    for (let phrase = spellings.length - 1; phrase >= 0; phrase--) {
      const spelling = spellings[phrase] as string;
      let hash = 0;
      let widest = 0;
      for (let i = 0, gap = 0; i < spelling.length; i++) {
        const code = spelling.charCodeAt(i);
        if (kindOf(code) === GAP) {
          if (code > 32) widest = Math.max(widest, ++gap);
          continue;
        }
        gap = 0;
        hash = extend(hash, code);
        const slot = (hash >>> 3) & (this.prefixes.length - 1);
        this.prefixes[slot] = (this.prefixes[slot] as number) | (1 << (hash & 7));
      }
      if (hash === 0 || widest > WIDEST_GAP) this.literals.push(phrase);
      const chain = hash & (this.firsts.length - 1);
      this.hashes[phrase] = hash;
      this.nexts[phrase] = this.firsts[chain] as number;
      this.firsts[chain] = phrase + 1;
    }
    this.literals.reverse();
  }

  scan(text: string, report: (owner: number, span: Span) => void): void {
    if (this.spellings.length === 0) return;
    if (this.prefixes.length === 0) this.build();
    for (let start = 0, before = GAP; start < text.length; start++) {
      const kind = kindOf(text.charCodeAt(start));
      if (kind !== before ? kind !== GAP : kind === SOLO) this.walk(text, start, report);
      before = kind;
    }
    for (const phrase of this.literals) {
      const [spelling, owner] = [this.spellings[phrase] as string, this.owners[phrase] as number];
      for (let start = text.indexOf(spelling); start >= 0; start = text.indexOf(spelling, start + spelling.length)) {
        report(owner, { start, end: start + spelling.length });
      }
    }
  }

  private walk(text: string, start: number, report: (owner: number, span: Span) => void): void {
    const { prefixes } = this;
    let hash = 0;
    let gap = 0;
    for (let i = start; i < text.length && gap <= WIDEST_GAP; i++) {
      const code = text.charCodeAt(i);
      const kind = kindOf(code);
      if (kind === GAP) {
        if (code > 32) gap++;
        continue;
      }
      gap = 0;
      hash = extend(hash, code);
      if (((prefixes[(hash >>> 3) & (prefixes.length - 1)] as number) & (1 << (hash & 7))) === 0) return;
      if (kind !== SOLO && kindAt(text, i + 1) === kind) continue;
      for (let next = this.firsts[hash & (this.firsts.length - 1)]; next; next = this.nexts[next - 1]) {
        if (this.hashes[next - 1] !== hash) continue;
        const span = { start, end: i + 1 };
        if (fits(this.spellings[next - 1] as string, text, span)) report(this.owners[next - 1] as number, span);
      }
    }
  }
}
