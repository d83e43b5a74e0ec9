import { parsePython } from "../traces/python.js";
import type { Filter } from "./compile.js";
import { filterText } from "./filter-text.js";
import { filterTree } from "./filter-tree.js";
import { GONE, type Tally } from "./tally.js";
import { fromTree, jsonIn, toTree, Unfilterable } from "./tree.js";

const NOTICE_KEY = "_withheld";

interface Part {
  type: string;
  text?: unknown;
}

const PART_TYPES = new Set(["text", "image", "audio", "resource", "resource_link"]);

/** A list of content blocks, as MCP and the model APIs write them. */
function isParts(value: unknown): value is Part[] {
  const isPart = (part: Part | null): boolean =>
    PART_TYPES.has(part?.type ?? "") &&
    Object.keys(part ?? {}).every((key) =>
      /^(?:type|text|data|mimeType|resource|uri|name|title|description|size|annotations|_meta)$/.test(key),
    ) &&
    (part?.type !== "text" || typeof part.text === "string");
  return Array.isArray(value) && value.length > 0 && value.every(isPart);
}

function isToolResult(value: unknown): value is { content: Part[]; structuredContent?: unknown; isError?: unknown } {
  if (typeof value !== "object" || value === null || !("content" in value) || !isParts(value.content)) return false;
  return Object.keys(value).every((key) => /^(?:content|structuredContent|isError|_meta)$/.test(key));
}

function filterStructure(value: unknown, filter: Filter, tally: Tally): unknown {
  const tree = filterTree(toTree(value), filter, tally);
  return tree === GONE ? GONE : fromTree(tree);
}

function jsonLinesIn(text: string): object[] | undefined {
  if (!/^\s*\{/.test(text)) return undefined;
  const lines = text.split("\n").filter((line) => line.trim());
  const records = lines.map(jsonIn);
  return records.every((record) => record !== undefined) ? records : undefined;
}

/** What a Python tool returns when it prints a dict or a list. Once filtered, it goes on as JSON. */
function pythonIn(text: string): object | undefined {
  const value = /^\s*\[?\s*\{\s*'/.test(text) ? parsePython(text) : undefined;
  return typeof value === "object" && value !== null ? value : undefined;
}

function filterString(text: string, filter: Filter, tally: Tally): unknown {
  const json = jsonIn(text) ?? pythonIn(text);
  const lines = json ? undefined : jsonLinesIn(text);
  if (!json && !lines) return filterText(text, filter, tally);
  const rest = filterOnce(json ?? lines, filter, tally);
  if (rest === GONE) return GONE;
  return lines ? (rest as unknown[]).map((record) => JSON.stringify(record)).join("\n") : JSON.stringify(rest);
}

function filterParts(parts: Part[], filter: Filter, tally: Tally): Part[] {
  return parts.flatMap((part) => {
    if (part.type !== "text") tally.add("unfilterable", "content that is not text");
    const text = part.type === "text" ? filterOnce(part.text, filter, tally) : GONE;
    return text === GONE ? [] : [{ type: "text", text }];
  });
}

function filterOnce(value: unknown, filter: Filter, tally: Tally): unknown {
  const before = tally.total;
  let rest: unknown;
  if (typeof value === "string") rest = filterString(value, filter, tally);
  else if (isParts(value)) rest = filterParts(value, filter, tally);
  else if (isToolResult(value)) {
    const structured = value.structuredContent && filterOnce(value.structuredContent, filter, tally);
    rest = {
      content: filterParts(value.content, filter, tally),
      ...(structured !== undefined && structured !== GONE && { structuredContent: structured }),
      ...(value.isError !== undefined && { isError: value.isError }),
    };
  } else rest = filterStructure(value, filter, tally);
  return tally.total === before ? value : rest;
}

/** What is left of a return, in the form in which it came, or `GONE`. Whatever goes wrong, nothing gets through. */
export function filterReturn(returned: unknown, filters: readonly Filter[], tally: Tally): unknown {
  try {
    return filters.reduce((value, filter) => (value === GONE ? GONE : filterOnce(value, filter, tally)), returned);
  } catch (error) {
    // Any other error may quote the value.
    const reason = error instanceof Unfilterable ? error.message : "it could not be read";
    tally.withheld.length = 0;
    tally.add("unfilterable", `the whole return, which cannot be filtered: ${reason}`);
    return GONE;
  }
}

/** An empty value of the same form as a return. */
export function emptied(returned: unknown): unknown {
  if (typeof returned === "string") return "";
  if (Array.isArray(returned)) return [];
  return isToolResult(returned) ? { content: [] } : {};
}

/** Adds the notice in a way that keeps the form of the return: JSON stays JSON, and a list stays a list. */
export function withNotice(rest: unknown, notice: string, returned: unknown): unknown {
  const part = { type: "text", text: `[${notice}]` };
  if (isParts(returned)) return [...(rest as Part[]), part];
  if (isToolResult(returned)) return { ...(rest as object), content: [...(rest as typeof returned).content, part] };
  if (Array.isArray(rest)) return [...rest, { [NOTICE_KEY]: notice }];
  if (typeof rest === "object" && rest !== null) return { ...rest, [NOTICE_KEY]: notice };
  // What is left of JSON in a string is JSON as we wrote it, so the notice can go in without another parse.
  const isJson =
    typeof rest === "string" &&
    (rest
      ? /^(?:\{"|\[[[{"]|\{\}$|\[\]$)[^\n]*$/.test(rest) && /[\]}]$/.test(rest)
      : jsonIn(String(returned)) !== undefined);
  if (isJson) {
    const json = rest || (/^\s*\[/.test(String(returned)) ? "[]" : "{}");
    const entry = JSON.stringify({ [NOTICE_KEY]: notice });
    return `${json.slice(0, -1)}${json.length > 2 ? "," : ""}${json.endsWith("]") ? `${entry}]` : entry.slice(1)}`;
  }
  return `${rest ? `${String(rest)}\n\n` : ""}${part.text}`;
}
