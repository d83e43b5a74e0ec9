import { printable } from "../../core/text/wording.js";

export type Cell = string | number | boolean | null | undefined;

/**
 * A spreadsheet runs a cell that begins with one of these, quoted or not, and an apostrophe before it keeps it text.
 * One that splits on semicolons or tabs begins a cell after each of those, and after a line break.
 */
const FORMULA = /(^|[;\t\n])(?=[\s"\u200b-\u200f]{0,40}[=+\-@＝＋－＠])|^(?=\s)/g;

function cellOf(cell: Cell): string {
  if (typeof cell !== "string") return String(cell ?? "");
  const text = printable(cell).replace(FORMULA, "$1'");
  return /[",;\t\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/** RFC 4180, in which no cell is a formula. Null is an empty cell. */
export function toCsv(rows: readonly (readonly Cell[])[]): string {
  return rows.map((row) => `${row.map(cellOf).join(",")}\r\n`).join("");
}
