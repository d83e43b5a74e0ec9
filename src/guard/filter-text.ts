import type { Filter } from "./compile.js";
import { daysOfLine } from "./days.js";
import { FieldCursor } from "./fields.js";
import { NOT_KEPT } from "./filter-tree.js";
import { withoutPassages } from "./passages.js";
import { redactText } from "./redact.js";
import { GONE, type Gone, type Tally } from "./tally.js";
import { cellValue, isRuler, tableIn, type TextTable } from "./text-table.js";
import { Unfilterable } from "./tree.js";

const LABELLED = /^[\s*•-]{0,9}(\p{L}[\p{L}\p{N} _./'-]{0,40}?)\*{0,2} ?[:=]\*{0,2} ?(\S.*|)$/u;
const INNER_LABEL = /((?:[\p{L}_-]{1,30} ){0,2}[\p{L}_-]{1,30})["']? ?[:=]/gu;

/** Decides on the columns of a table, or the labels of a text, by their names. */
class Columns {
  private readonly drop: FieldCursor;
  private readonly keep: FieldCursor | undefined;

  constructor(
    filter: Filter,
    private readonly tally: Tally,
  ) {
    this.drop = FieldCursor.at(filter.drop, "any");
    this.keep = filter.keep && FieldCursor.at(filter.keep, "top");
  }

  private static matched(cursor: FieldCursor | undefined, name: string): string[] {
    return cursor ? [...cursor.intoKey(name).matched, ...cursor.intoItem().intoKey(name).matched] : [];
  }

  isNamed(name: string): boolean {
    return Columns.matched(this.drop, name).length + Columns.matched(this.keep, name).length > 0;
  }

  /** Counts `values` as withheld where the name is dropped. */
  drops(name: string, values: number): boolean {
    const paths = Columns.matched(this.drop, name);
    for (const path of paths) this.tally.seen.add(path);
    if (paths[0] !== undefined) this.tally.add("drop", `the field ${paths[0]}`, values);
    return paths.length > 0;
  }

  allows(name: string, values: number): boolean {
    if (this.drops(name, values)) return false;
    const paths = Columns.matched(this.keep, name);
    for (const path of paths) this.tally.seen.add(path);
    if (this.keep && paths.length === 0) this.tally.add("keep", NOT_KEPT, values);
    return !this.keep || paths.length > 0;
  }
}

function isMarked(text: string, filter: Filter, tally: Tally): boolean {
  const marker = filter.markerIn?.(text);
  if (marker !== undefined) tally.add("marked", `content marked "${marker}"`);
  return marker !== undefined;
}

function passes(record: object, filter: Filter, tally: Tally): boolean {
  return filter.rowTests.every((test) => {
    const verdict = test.judge(record);
    if (verdict === undefined && test.field !== undefined) {
      throw new Unfilterable(`it has no ${test.field} to choose its rows by`);
    }
    if (test.field !== undefined) tally.seen.add(test.field);
    if (!verdict) tally.add(test.rule, test.what);
    return verdict;
  });
}

function filterTable(table: TextTable, filter: Filter, tally: Tally): string | Gone {
  const { titles, header, delimiter } = table;
  if (isMarked([...titles, ...header].join("\0"), filter, tally)) return GONE;
  const names = header.map(cellValue);
  const recordOf = (row: string[]): object =>
    Object.fromEntries(names.map((name, i) => [name, cellValue(row[i] ?? "")]));
  const rows = table.rows.filter(
    (row) =>
      isRuler(row) ||
      (!isMarked(row.join("\0"), filter, tally) &&
        (filter.rowTests.length === 0 || passes(recordOf(row), filter, tally))),
  );
  const columns = new Columns(filter, tally);
  const count = rows.filter((row) => !isRuler(row)).length;
  // The bars at the edges of a Markdown table make a column with nothing in it.
  const kept = names.map((name, i) => (!name && rows.every((row) => !row[i]?.trim())) || columns.allows(name, count));
  const shownTitles = titles.filter((title) => !holdsDropped(title, columns) && columns.allows("", 1));
  const lines = [header, ...rows].map((row) => row.filter((_cell, i) => kept[i]).join(delimiter));
  return [...shownTitles, ...lines].join("\n");
}

/** Whether a line names a dropped field part of the way along, as in `Name: Ada, email: ada@example.com`. */
function holdsDropped(line: string, columns: Columns): boolean {
  if (!/[:=]/.test(line)) return false;
  return [...line.matchAll(INNER_LABEL)].some(([, label = ""]) =>
    label.split(" ").some((_word, i, words) => columns.drops(words.slice(i).join(" "), 1)),
  );
}

/** Records written as `Label: value` lines, with blank lines between them. Undefined for any other text. */
function filterLabelled(text: string, filter: Filter, tally: Tally): string | undefined {
  const blocks = text.trim().split(/\r?\n\s*\n/);
  const records = blocks.map((block) => block.split(/\r?\n/).map((line) => LABELLED.exec(line)));
  // A label with nothing after it may head the lines below, which would then outlive it.
  if (!records.every((lines) => lines.every((line): line is RegExpExecArray => Boolean(line?.[2])))) return undefined;
  const columns = new Columns(filter, tally);
  const only = records.flat().length === 1 ? (records[0]?.[0]?.[1] ?? "") : undefined;
  if (only !== undefined && !/^error$/i.test(only) && !columns.isNamed(only)) return undefined;
  const kept: string[] = [];
  for (const lines of records as RegExpExecArray[][]) {
    const entries = lines.map(([line, label = "", value = ""]) => ({ line, label, value }));
    const record = Object.fromEntries(entries.map(({ label, value }) => [label, value]));
    if (filter.rowTests.length > 0 && Object.keys(record).length < entries.length) return undefined;
    if (!passes(record, filter, tally)) continue;
    const allowed = entries.filter(({ label, value }) => columns.allows(label, 1) && !holdsDropped(value, columns));
    kept.push(allowed.map(({ line }) => line).join("\n"));
  }
  return kept.join("\n\n");
}

/** A line belongs to the first date on it, or else to the last dated line above. What precedes all dates is kept. */
function filterLines(text: string, inWindow: (days: string[]) => boolean, tally: Tally): string {
  let inside: boolean | undefined;
  const lines = text.split("\n").filter((line) => {
    const days = daysOfLine(line);
    if (days.length > 0) inside = inWindow(days);
    if (inside === false && line.trim()) tally.add("dates", "entries outside the allowed dates");
    return inside !== false;
  });
  if (inside === undefined) throw new Unfilterable("it has no date to choose its lines by");
  return lines.join("\n");
}

function filterShape(text: string, filter: Filter, tally: Tally): string | Gone {
  const needsFields = filter.keep !== undefined || filter.fields.length > 0;
  if (!needsFields && !filter.inWindow && filter.markerIn?.(text) === undefined) return text;
  const table = tableIn(text);
  if (table) {
    // Two lines of prose can have as many commas as each other.
    const columns = new Columns(filter, tally);
    const record = Object.fromEntries(table.header.map((cell) => [cellValue(cell), ""]));
    const isNamed =
      Object.keys(record).some((name) => columns.isNamed(name)) ||
      filter.rowTests.some((test) => test.judge(record) !== undefined);
    const looksLikeOne = table.rows.length > 1 && (table.delimiter !== "," || !table.header[1]?.startsWith(" "));
    if ((isNamed && table.rows.length > 0) || looksLikeOne) {
      tally.hadFields = true;
      return filterTable(table, filter, tally);
    }
  }
  if (isMarked(text, filter, tally)) return GONE;
  if (!needsFields) return filter.inWindow ? filterLines(text, filter.inWindow, tally) : text;
  const labelled = filterLabelled(text, filter, tally);
  if (labelled !== undefined) return labelled;
  throw new Unfilterable(/^\s*[[{]/.test(text) ? "it is not valid JSON" : "it is text without fields");
}

/** Applies a rule to a text that is not JSON: a table, labelled lines, or prose. */
export function filterText(text: string, filter: Filter, tally: Tally): string | Gone {
  if (!text.trim()) return text;
  const shaped = filterShape(text, filter, tally);
  if (shaped === GONE) return GONE;
  const rest = filter.passageMarkerIn ? withoutPassages(shaped, filter.passageMarkerIn, tally) : shaped;
  return redactText(rest, filter.detectors, tally);
}
