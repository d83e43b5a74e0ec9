import { XML_TEXT } from "./formats/xml.js";
import { Encoded, type Fields, isFields, type Leaf, put, Sections, Unparsed, Unread, type Value } from "./value.js";

/** Stands for a value that is to be left out. */
export const GONE = Symbol("gone");
export type Gone = typeof GONE;

/** A key, a position in a list, or undefined where the child stands at the same path as its parent. */
export type Step = string | number | undefined;

const VALUE_KEY = new RegExp(`value|^(?:val|v|answer|${XML_TEXT})$`, "i");
const NAME_KEY = /(?:name|key|field|label|type|system|attribute|property|question|title)$|^(?:k|id)$/i;

const NO_LABELS: readonly string[] = [];

const keysOfWide = new WeakMap<Fields, string[]>();

function firstKeys(record: Fields): string[] {
  const keys = keysOfWide.get(record) ?? Object.keys(record);
  if (keys.length <= 30) return keys;
  keysOfWide.set(record, keys.slice(0, 30));
  return keys.slice(0, 30);
}

/** An object lists keys that are numbers first, wherever their columns stood. */
const headingOf = (row: Fields): string | undefined => firstKeys(row).find((key) => !/^\d+$/.test(key));

let lastRow = { row: undefined as Fields | undefined, key: "", labels: [] as readonly string[] };

/** The label that a row's first cell gives to the others. It is asked for once for each cell. */
function rowLabel(row: Fields, step: string): readonly string[] {
  if (lastRow.row !== row) {
    const key = headingOf(row) ?? "";
    const label = row[key];
    lastRow = { row, key, labels: isLabel(label) ? [label] : [] };
  }
  return step === lastRow.key ? NO_LABELS : lastRow.labels;
}

function isLabel(label: Value): label is string {
  if (typeof label !== "string" || label.length > 60) return false;
  // The second pattern is far slower.
  return /^[a-z]/i.test(label) || /^[\s*_`]*\p{L}/u.test(label);
}

/**
 * The names that a sibling gives to a child: `ssn` for the value of `{ name: "ssn", value }` and of `["ssn", value]`.
 * In a table, the first cell of a row may label the others.
 */
export function siblingLabels(parent: Value, step: Step, level: Level): readonly string[] {
  const inTable = level === "row";
  let labels: Value[] = [];
  if (Array.isArray(parent)) labels = step === 0 || !inTable ? [] : [parent[0]];
  else if (isFields(parent) && typeof step === "string") {
    if (!VALUE_KEY.test(step)) return inTable ? rowLabel(parent, step) : NO_LABELS;
    // A label stands among the first keys, and looking at all of a wide record for each of them would be quadratic.
    const heading = inTable ? headingOf(parent) : undefined;
    const keys = firstKeys(parent).filter((key) => key !== step && (key === heading || NAME_KEY.test(key)));
    labels = keys.map((key) => parent[key]);
  }
  return labels.filter(isLabel);
}

/** Where a value stands in a table. */
export type Level = "rows" | "row" | undefined;

/** The level of a child of `parent`, which itself stands at `level`. */
export function levelBelow(parent: Value, level: Level, child: Value): Level {
  if (parent instanceof Encoded)
    return Array.isArray(child) && (parent.format === "table" || parent.format === "columns") ? "rows" : undefined;
  return Array.isArray(parent) && (level === "rows" || Array.isArray(child)) ? "row" : undefined;
}

/** The value with each child replaced, or left out. Where no child changes, it is the same object. */
export function mapChildren(value: Value, change: (child: Value, step: Step) => Value | Gone): Value | Gone {
  if (typeof value !== "object" || value === null) return value;
  if (isFields(value)) {
    let copy: Fields | undefined;
    // Looking each child up by its key takes several times as long.
    const keys = Object.keys(value);
    const children = Object.values(value);
    for (let i = 0; i < keys.length; i++) {
      const key = keys[i] as string;
      const child = change(children[i], key);
      if (!copy && !Object.is(child, children[i])) {
        copy = {};
        for (let earlier = 0; earlier < i; earlier++) put(copy, keys[earlier] as string, children[earlier]);
      }
      if (copy && child !== GONE) put(copy, key, child);
    }
    return copy ?? value;
  }
  if (Array.isArray(value)) {
    const items = value.map(change);
    return items.every((item, i) => Object.is(item, value[i])) ? value : items.filter((item) => item !== GONE);
  }
  if (value instanceof Encoded) {
    const content = change(value.content, undefined);
    return content === GONE ? GONE : value.with(content);
  }
  if (!(value instanceof Sections)) return value;
  const parts = value.parts.map((part) => change(part, undefined));
  if (parts.every((part, i) => part === value.parts[i])) return value;
  if (parts.every((part) => part === GONE || (typeof part === "string" && !part.trim()))) return GONE;
  const between = (i: number): string =>
    i > 0 && i < parts.length - 1 && /\n/.test(String(value.parts[i])) ? "\n" : "";
  return new Sections(parts.map((part, i) => (part === GONE ? between(i) : part)));
}

export interface Place {
  /** The keys and list positions that lead here. It is reused: copy it to keep it. */
  path: readonly (string | number)[];
  /** What else names the value, beside the last key of its path: see `siblingLabels`. */
  labels: readonly string[];
}

export interface Visitor {
  /** Each plain value and each piece of prose. */
  leaf(value: Leaf, place: Place): void;
  /** Each key, which may be a value too, such as an email address. */
  key?(key: string, place: Place): void;
  /** Each part that could not be read in full. What is legible in it is visited as well. */
  unread?(why: string, place: Place): void;
  /** Also visits each doubtful reading: a ragged row under its likely columns, base64 as it is spelt. For searching. */
  guesses?: boolean;
}

/** Visits all that a value holds, in order. */
export function visitValue(value: Value, visitor: Visitor): void {
  const path: (string | number)[] = [];
  const visit = (node: Value, labels: readonly string[], level?: Level): void => {
    if (typeof node !== "object" || node === null || node instanceof Date) return visitor.leaf(node, { path, labels });
    if (node instanceof Unread) {
      visitor.unread?.(node.why, { path, labels });
      return visit(node.legible, labels);
    }
    if (node instanceof Unparsed) {
      visitor.leaf(node.text, { path, labels });
      return visitor.guesses ? visit(node.guess, []) : undefined;
    }
    if (node instanceof Encoded && node.format === "base64" && visitor.guesses)
      visitor.leaf(node.data as string, { path, labels });
    mapChildren(node, (child, step) => {
      if (step === undefined) visit(child, labels, levelBelow(node, level, child));
      else {
        if (typeof step === "string") visitor.key?.(step, { path, labels });
        path.push(step);
        const named = siblingLabels(node, step, level);
        visit(child, named.length > 0 || typeof step === "string" ? named : labels, levelBelow(node, level, child));
        path.pop();
      }
      return child;
    });
  };
  visit(value, []);
}

/** Why a part of the value could not be read; undefined where all of it was. */
export function gapIn(value: Value): string | undefined {
  if (typeof value !== "object" || value === null || value instanceof Unparsed) return undefined;
  if (value instanceof Unread) return value.why;
  if (value instanceof Encoded) return gapIn(value.content);
  // Every return is asked this, so it keeps no path and no labels, as `visitValue` would.
  for (const child of Array.isArray(value) ? value : value instanceof Sections ? value.parts : Object.values(value)) {
    const gap = typeof child === "object" ? gapIn(child as Value) : undefined;
    if (gap !== undefined) return gap;
  }
  return undefined;
}
