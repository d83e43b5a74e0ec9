import type { Filter, RowTest } from "./compile.js";
import { FieldCursor } from "./fields.js";
import { withoutPassages } from "./passages.js";
import { redactTree } from "./redact.js";
import { GONE, type Gone, type Tally } from "./tally.js";
import { childrenOf, Embedded, type Fields, isFields, put, type Tree, Unfilterable } from "./tree.js";

export const NOT_KEPT = "fields that are not on the allowed list";
/** A list that describes the record that holds it, and is not a list of records. */
const LABELS = /label|tag|flag|mark|class|categor|sensitiv|meta/i;

/** Replaces each child by what `change` makes of it. */
function rewrite(tree: Tree, change: (child: Tree, key: string | undefined) => Tree | Gone): Tree | Gone {
  if (Array.isArray(tree)) return tree.map((item) => change(item, undefined)).filter((item) => item !== GONE);
  if (!isFields(tree)) return tree;
  // A copy, for `delete` would make every later pass over the object slow.
  const copy: Fields = {};
  for (const key of Object.keys(tree)) {
    const changed = change(tree[key], key);
    if (changed !== GONE) put(copy, key, changed);
  }
  return copy;
}

function within(embedded: Embedded, changed: Tree | Gone): Tree | Gone {
  if (changed === GONE) return GONE;
  embedded.tree = changed;
  return embedded;
}

function markerOf(tree: Tree, markerIn: (text: string) => string | undefined): string | undefined {
  const texts: string[] = [];
  const collect = (node: Tree): void => {
    if (typeof node === "string") texts.push(node);
    else if (isFields(node)) for (const key of Object.keys(node)) if (node[key]) texts.push(key);
    if (typeof node === "object") childrenOf(node).forEach(collect);
  };
  collect(tree);
  return markerIn(texts.join("\0"));
}

/** A marker takes with it the outermost record of a list that holds it, or else the whole return. */
function withoutMarked(tree: Tree, markerIn: (text: string) => string | undefined, tally: Tally): Tree | Gone {
  const unmarked = (node: Tree): Tree | Gone => {
    const marker = markerOf(node, markerIn);
    if (marker !== undefined) tally.add("marked", `content marked "${marker}"`);
    return marker === undefined ? node : GONE;
  };
  const inLists = (node: Tree, key: string | undefined): Tree | Gone => {
    if (node instanceof Embedded) return within(node, inLists(node.tree, key));
    if (key !== undefined && LABELS.test(key)) return node;
    if (!Array.isArray(node)) return rewrite(node, inLists);
    return node === tree || node.every(isFields) ? rewrite(node, unmarked) : node;
  };
  if (markerOf(tree, markerIn) === undefined) return tree;
  const rest = inLists(tree, undefined);
  return rest === GONE ? GONE : unmarked(rest);
}

function holdsData(tree: Tree): boolean {
  if (Array.isArray(tree)) return tree.length > 0;
  return typeof tree === "string" ? tree !== "" : childrenOf(tree).some(holdsData);
}

/** A row is any object that has the field. An item that lacks it, in a list of such rows, is withheld too. */
function onlyRows(tree: Tree, test: RowTest, tally: Tally): Tree | Gone {
  let judged = 0;
  const refuse = (): Gone => (tally.add(test.rule, test.what), GONE);
  const visit = (node: Tree): Tree | Gone => {
    if (typeof node !== "object" || node === null) return node;
    if (node instanceof Embedded) return within(node, visit(node.tree));
    if (Array.isArray(node)) {
      const items = node.map((item): { item: Tree | Gone; isRow: boolean } => {
        const before = judged;
        return { item: visit(item), isRow: judged > before };
      });
      const ofRows = items.some(({ isRow }) => isRow);
      return items
        .map(({ item, isRow }): Tree | Gone => (isRow || !ofRows ? item : refuse()))
        .filter((item) => item !== GONE);
    }
    const verdict = test.judge(node);
    if (verdict !== undefined) judged++;
    return verdict === false ? refuse() : rewrite(node, visit);
  };
  const rest = visit(tree);
  if (judged > 0 && test.field !== undefined) tally.seen.add(test.field);
  if (judged === 0 && holdsData(tree))
    throw new Unfilterable(`it has no ${test.field ?? "date"} to choose its rows by`);
  return rest;
}

const into = (cursor: FieldCursor, key: string | undefined): FieldCursor =>
  key === undefined ? cursor.intoItem() : cursor.intoKey(key);

function dropFields(tree: Tree, cursor: FieldCursor, tally: Tally): Tree | Gone {
  if (cursor.dead || typeof tree !== "object") return tree;
  if (tree instanceof Embedded) return within(tree, dropFields(tree.tree, cursor, tally));
  return rewrite(tree, (child, key) => {
    const next = into(cursor, key);
    const [path] = next.matched;
    if (path === undefined) return dropFields(child, next, tally);
    for (const matched of next.matched) tally.seen.add(matched);
    tally.add("drop", `the field ${path}`);
    return GONE;
  });
}

function keepFields(tree: Tree, cursor: FieldCursor, tally: Tally): Tree | Gone {
  if (tree instanceof Embedded) return within(tree, keepFields(tree.tree, cursor, tally));
  return rewrite(tree, (child, key) => {
    const next = into(cursor, key);
    for (const matched of next.matched) tally.seen.add(matched);
    if (next.matched.length > 0) return child;
    const mayHoldMore = Array.isArray(child) || isFields(child) || child instanceof Embedded;
    if (mayHoldMore && !next.dead) return keepFields(child, next, tally);
    tally.add("keep", NOT_KEPT);
    return GONE;
  });
}

/** A field's name is the heading of its value. */
function withoutMarkedParts(tree: Tree, markerIn: (text: string) => string | undefined, tally: Tally): Tree | Gone {
  if (typeof tree === "string") return withoutPassages(tree, markerIn, tally);
  if (tree instanceof Embedded) return within(tree, withoutMarkedParts(tree.tree, markerIn, tally));
  return rewrite(tree, (child, key) =>
    key === undefined || withoutPassages(key, markerIn, tally) === key
      ? withoutMarkedParts(child, markerIn, tally)
      : GONE,
  );
}

/** Applies a rule to a structured return. Markers and rows come first, for they read fields that may then be dropped. */
export function filterTree(given: Tree, filter: Filter, tally: Tally): Tree | Gone {
  const { markerIn, passageMarkerIn, rowTests, keep, drop, detectors } = filter;
  tally.hadFields ||= holdsData(given);
  let tree = markerIn ? withoutMarked(given, markerIn, tally) : given;
  for (const test of rowTests) if (tree !== GONE) tree = onlyRows(tree, test, tally);
  if (tree !== GONE && drop.length > 0) tree = dropFields(tree, FieldCursor.at(drop, "any"), tally);
  if (tree !== GONE && keep) tree = keepFields(tree, FieldCursor.at(keep, "top"), tally);
  if (tree !== GONE && passageMarkerIn) tree = withoutMarkedParts(tree, passageMarkerIn, tally);
  return tree !== GONE && detectors.length > 0 ? redactTree(tree, detectors, tally) : tree;
}
