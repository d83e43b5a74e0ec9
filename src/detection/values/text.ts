import { readBase64, readHex, readPercent, readQuotedPrintable } from "./formats/base64.js";
import { lineEnd, readTableSection } from "./formats/delimited.js";
import { readHtmlTable } from "./formats/html-table.js";
import { readJson, readJsonSection } from "./formats/json.js";
import { readLabelledSection } from "./formats/labelled.js";
import { readXmlSection } from "./formats/xml.js";
import { readYaml } from "./formats/yaml.js";
import { Encoded, type Open, type Section, Sections, type Value, writeText } from "./value.js";

/** Data between `<<` and `>>`, which tell a model not to obey it. */
function readMarked(text: string, open: Open): Value {
  const inner = text.startsWith("<<") && text[2] !== "<" && text.endsWith(">>") ? open(text.slice(2, -2)) : undefined;
  if (inner instanceof Sections) return new Sections(["<<", ...inner.parts, ">>"]);
  if (!(inner instanceof Encoded)) return undefined;
  const write = (content: Value): string => `<<${writeText(inner.with(content))}>>`;
  return new Encoded(inner.format, text, inner.content, write, inner.wrappers);
}

/** The formats that take a whole text or nothing. */
const WHOLE = [readMarked, readJson, readBase64, readPercent, readQuotedPrintable, readYaml];
/** Where data may begin in the middle of a line. A token after `Basic` or beside a dot is a credential, and stays whole. */
const ISLAND =
  /[{[]|<[A-Za-z_?\u00c0-\uffff]|\b[A-Z]\w{0,40}\(\w{1,40}=|data:[\w/+.;=-]{0,200};base64,|\b[\w+/-]{15}(?<!(?:[+/.=-]|Basic |Bearer ).{15})/g;

function readCode(text: string, start: number, open: Open): Section {
  const code = /(?:data:[^,]*,)?(?:[\w+/-]{60,}\r?\n(?=[\w+/=-]+(?:\r?\n|$)))*[\w+/-]*={0,2}/y;
  code.lastIndex = start;
  const end = start + (code.exec(text)?.[0].length ?? 0);
  return { value: /^\.\w/.test(text.slice(end, end + 2)) ? undefined : readBase64(text.slice(start, end), open), end };
}

function readIsland(text: string, start: number, opening: string, open: Open): Section {
  if (opening.startsWith("<")) {
    return (/^<table\b/i.test(text.slice(start, start + 7)) ? readHtmlTable : readXmlSection)(text, start, open);
  }
  if (!/[{[(]/.test(opening)) return readCode(text, start, open);
  const section = readJsonSection(text, start, open);
  if (section.value !== undefined || !/^[\s[]*\{\s*["']/.test(text.slice(start, start + 80))) return section;
  // What lies inside broken JSON must not be taken for a record of its own, apart from the key above it.
  const unindented = /\n[^\s\]}"']/g;
  unindented.lastIndex = Math.max(start, section.end - 1);
  return { value: undefined, end: unindented.exec(text)?.index ?? text.length };
}

/** Cuts a text into prose and the tables, records and encoded data that stand in it. */
function sectionsOf(text: string, open: Open): Value[] {
  const parts: Value[] = [];
  let copied = 0;
  const take = (start: number, { value, end }: Section): number => {
    if (value === undefined) return end;
    if (start > copied) parts.push(text.slice(copied, start));
    parts.push(value);
    return (copied = end);
  };
  const opensPart = (at: number): boolean =>
    /[{[<`]/.test(text.charAt(at)) || readTableSection(text, at, () => null) !== undefined;
  let island: RegExpExecArray | null | undefined;
  for (let at = 0; at < text.length;) {
    const startsLine = at === 0 || text[at - 1] === "\n";
    const section = startsLine && (readTableSection(text, at, open) ?? readLabelledSection(text, at, open, opensPart));
    if (section) {
      at = take(at, section);
      continue;
    }
    let end = lineEnd(text, at);
    for (;;) {
      if (island === undefined || (island && island.index < at)) {
        ISLAND.lastIndex = at;
        island = ISLAND.exec(text);
      }
      if (!island || island.index >= end) break;
      at = Math.max(island.index + 1, take(island.index, readIsland(text, island.index, island[0], open)));
      if (at > end) end = lineEnd(text, at - 1);
    }
    at = end + 1;
  }
  if (copied < text.length) parts.push(text.slice(copied));
  return parts;
}

const [PLAIN, OPENS, COLON, CODE] = [0, 1, 2, 3];
const KINDS = Uint8Array.from({ length: 128 }, (_, code) => {
  const mark = String.fromCharCode(code);
  return /[\n{[<=%]/.test(mark) ? OPENS : mark === ":" ? COLON : /[\w+/-]/.test(mark) ? CODE : PLAIN;
});

/** Most strings of a return are plain values. A loop rules them out in a fraction of the time that a pattern takes. */
function mayHoldFields(text: string): boolean {
  for (let at = 0, before = 0, labels = 0, run = 0, capitals = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    const kind = code < 128 ? KINDS[code] : code === 0xff1a ? COLON : PLAIN;
    if (kind === CODE) {
      if (code >= 65 && code <= 90) capitals++;
      if (++run >= 12 && capitals > 1) return true;
    } else if (kind === OPENS || (kind === COLON && (before < 48 || before > 57) && ++labels > 1)) return true;
    else run = capitals = 0;
    before = code;
  }
  return text.startsWith('"') || text.startsWith("(");
}

/** The fields that a text holds, or the text itself where it is one value or prose. */
export function readText(text: string, open: Open): Value {
  const hex = readHex(text, open);
  if (hex !== undefined) return hex;
  if (!mayHoldFields(text)) return text;
  const bare = text.charCodeAt(0) === 0xfeff ? text.slice(1) : text;
  for (const read of WHOLE) {
    const value = read(bare, open);
    if (value !== undefined) return value;
  }
  const parts = sectionsOf(bare, open);
  const filled = parts.filter((part) => typeof part !== "string" || part.trim());
  if (filled.every((part) => typeof part === "string")) return text;
  const [only] = filled;
  if (filled.length > 1 || !(only instanceof Encoded)) return new Sections(parts);
  return parts.length === 1
    ? only
    : new Encoded(only.format, text, only.content, (content) => writeText(only.with(content)), only.wrappers);
}
