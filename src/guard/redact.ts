import type { Detector, Span } from "../core/trace.js";
import type { Tally } from "./tally.js";
import { Embedded, type Fields, isFields, put, type Tree } from "./tree.js";

interface Find extends Span {
  kind: string;
}

/** In order of place, with finds that overlap joined. */
function findAll(text: string, detectors: readonly Detector[]): Find[] {
  const finds = detectors.flatMap((detector) =>
    detector.find(text).map(({ start, end }) => ({ start, end, kind: detector.name })),
  );
  const joined: Find[] = [];
  for (const find of finds.sort((a, b) => a.start - b.start)) {
    const last = joined.at(-1);
    if (last && find.start < last.end) last.end = Math.max(last.end, find.end);
    else joined.push(find);
  }
  return joined;
}

/** Blanks finds out of consecutive pieces of the text in which they were found. */
function blanker(finds: Find[], tally: Tally): (piece: string, start: number) => string {
  let first = 0;
  return (piece, start) => {
    while ((finds[first]?.end ?? Infinity) <= start) first++;
    if ((finds[first]?.start ?? Infinity) >= start + piece.length) return piece;
    let [kept, copied] = ["", 0];
    for (let i = first, find = finds[i]; piece && find && find.start < start + piece.length; find = finds[++i]) {
      kept += `${piece.slice(copied, Math.max(0, find.start - start))}[${find.kind} withheld]`;
      copied = find.end - start;
      tally.add("redact", find.kind);
    }
    return copied === 0 ? piece : kept + piece.slice(copied);
  };
}

export function redactText(text: string, detectors: readonly Detector[], tally: Tally): string {
  return detectors.length === 0 ? text : blanker(findAll(text, detectors), tally)(text, 0);
}

/** Visits each key and leaf in order, with what stands after it in the text that is searched. */
function mapTexts(tree: Tree, change: (text: string, gap: string) => string): Tree {
  if (typeof tree === "string" || typeof tree === "number" || typeof tree === "bigint") {
    const text = String(tree);
    const changed = change(text, ";\n");
    return changed === text ? tree : changed;
  }
  if (tree instanceof Embedded) return new Embedded(tree.source, mapTexts(tree.tree, change), tree.parsed);
  if (Array.isArray(tree)) return tree.map((item) => mapTexts(item, change));
  if (!isFields(tree)) return change("", ";\n") || tree;
  const copy: Fields = {};
  let renamed = 0;
  for (const key of Object.keys(tree)) {
    const name = change(key, ": ");
    put(copy, name === key ? key : `${name} ${++renamed}`, mapTexts(tree[key], change));
  }
  return copy;
}

/** The pieces that `mapTexts` visits, joined. */
function textOf(tree: Tree): string {
  if (typeof tree === "string" || typeof tree === "number" || typeof tree === "bigint") return `${tree};\n`;
  if (tree instanceof Embedded) return textOf(tree.tree);
  let text = "";
  if (Array.isArray(tree)) for (const item of tree) text += textOf(item);
  else if (isFields(tree)) for (const key of Object.keys(tree)) text += `${key}: ${textOf(tree[key])}`;
  else text = ";\n";
  return text;
}

/** Searches all of a value as one text of `key: value` lines: one pass is quick, and some detectors need the label. */
export function redactTree(tree: Tree, detectors: readonly Detector[], tally: Tally): Tree {
  const finds = findAll(textOf(tree), detectors);
  if (finds.length === 0) return tree;
  const blank = blanker(finds, tally);
  let at = 0;
  return mapTexts(tree, (text, gap) => {
    const blanked = blank(text, at);
    at += text.length + gap.length;
    return blanked;
  });
}
