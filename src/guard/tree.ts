import { types } from "node:util";
import { parseJson } from "../core/files/json.js";
import { LIMITS } from "../core/files/limits.js";

/** A return, or a part of one, that a rule cannot be applied to. Its message never holds a value. */
export class Unfilterable extends Error {}

/** JSON that a field held as a string. Rules reach inside it, and it goes back as a string. */
export class Embedded {
  constructor(
    readonly source: string,
    public tree: Tree,
    readonly parsed: string,
  ) {}
}

type Leaf = string | number | bigint | boolean | null | undefined | Date;
export type Fields = { [key: string]: Tree };
/** A copy of a return that the guard may change. */
export type Tree = Leaf | Tree[] | Fields | Embedded;

export function isFields(tree: Tree): tree is Fields {
  return typeof tree === "object" && tree !== null && Object.getPrototypeOf(tree) === Object.prototype;
}

export function put<T>(record: Record<string, T>, key: string, value: T): void {
  if (key !== "__proto__") record[key] = value;
  else Object.defineProperty(record, key, { value, enumerable: true, writable: true, configurable: true });
}

/** The object or list that a text spells as JSON, also where it was encoded twice. */
export function jsonIn(text: string): object | undefined {
  // Most strings are ruled out by their first character, which is quicker than the pattern.
  const first = text.charCodeAt(0);
  if (first > 0x22 && first < 0x7b && first !== 0x5b) return undefined;
  if (!/^\s*(?:"[\s\\"]*)?[[{]/.test(text)) return undefined;
  try {
    const value = parseJson(text.trim(), "A return");
    return typeof value === "string" ? jsonIn(value) : (value as object);
  } catch {
    return undefined;
  }
}

export function toTree(value: unknown, depth = 0): Tree {
  if (depth > LIMITS.depth) throw new Unfilterable("it is nested too deeply, or holds itself");
  if (typeof value === "string") {
    const json = value.length > 1 ? jsonIn(value) : undefined;
    return json ? new Embedded(value, toTree(json, depth + 1), JSON.stringify(json)) : value;
  }
  if (typeof value === "function" || typeof value === "symbol") return undefined;
  if (typeof value !== "object" || value === null) return value as Leaf;
  if (Array.isArray(value)) return value.map((item) => toTree(item, depth + 1));
  if (Object.getPrototypeOf(value) !== Object.prototype) {
    if (types.isDate(value)) return new Date(value.getTime());
    if (types.isMap(value)) return toTree(Object.fromEntries(value), depth + 1);
    if (types.isSet(value)) return toTree([...value], depth + 1);
    if (types.isBoxedPrimitive(value)) return toTree(value.valueOf(), depth + 1);
    if (types.isNativeError(value)) return toTree({ ...value, name: value.name, message: value.message }, depth + 1);
  }
  if (isOpaque(value)) throw new Unfilterable("it is binary data or a stream");
  if ("toJSON" in value && typeof value.toJSON === "function") return toTree(value.toJSON(), depth + 1);
  const copy: Fields = {};
  for (const key of Object.keys(value)) put(copy, key, toTree(Reflect.get(value, key), depth + 1));
  return copy;
}

function isOpaque(value: object): boolean {
  if (ArrayBuffer.isView(value) || Symbol.asyncIterator in value || Symbol.iterator in value) return true;
  const { arrayBuffer, then } = value as { arrayBuffer?: unknown; then?: unknown };
  return (
    typeof arrayBuffer === "function" ||
    typeof then === "function" ||
    (Symbol.toStringTag in value && "byteLength" in value)
  );
}

/** Uses the tree up. */
export function fromTree(tree: Tree): unknown {
  if (tree instanceof Embedded) {
    const text = JSON.stringify(fromTree(tree.tree)) ?? "";
    return text === tree.parsed ? tree.source : text;
  }
  if (Array.isArray(tree)) return tree.map(fromTree);
  if (!isFields(tree)) return tree;
  for (const key of Object.keys(tree)) if (typeof tree[key] === "object") put<unknown>(tree, key, fromTree(tree[key]));
  return tree;
}

export function childrenOf(tree: Tree): Tree[] {
  if (tree instanceof Embedded) return [tree.tree];
  return Array.isArray(tree) ? tree : isFields(tree) ? Object.values(tree) : [];
}
