// CSV, TSV, Markdown tables and columns that are set apart by spaces, wherever they stand in a text. A CSV library
// cannot serve: it takes a whole file in one known dialect, and does not give the text back as it was written.
import { Encoded, type Open, type Section, type Value, writeText } from "../value.js";
import { COMMON_HEADING, type Grid, readGrid } from "./table.js";

const SPACES = "  ";
const DELIMITERS = ["\t", "|", ";", ",", SPACES];
const RULER = /^[\s|:+=-]*[-=][\s|:+=-]*$/;

interface Row {
  cells: string[];
  line: string;
  end: number;
}

export function lineEnd(text: string, start: number): number {
  const end = text.indexOf("\n", start);
  return end < 0 ? text.length : end;
}

function cut(line: string, delimiter: string): string[] {
  if (delimiter === SPACES) return line.trim().split(/ {2,}/);
  if (delimiter === "|")
    return line
      .trim()
      .replace(/^\||\|$/g, "")
      .split(/(?<!\\)\|/);
  // `split` takes several times as long on a short line.
  const cells: string[] = [];
  let start = 0;
  for (let end; (end = line.indexOf(delimiter, start)) >= 0; start = end + 1) cells.push(line.slice(start, end));
  cells.push(line.slice(start));
  return cells;
}

const QUOTED_CELLS = new Map(
  ["\t", ";", ","].map((mark) => [
    mark,
    new RegExp(`((?: *"[^"]*(?:""[^"]*)*")?[^${mark}\\r\\n]*)(\\r\\n|[^]|$)`, "y"),
  ]),
);

function rowAt(text: string, start: number, delimiter: string): Row {
  let end = lineEnd(text, start);
  const line = text.slice(start, text[end - 1] === "\r" ? end - 1 : end);
  const cell = line.includes('"') ? QUOTED_CELLS.get(delimiter) : undefined;
  if (!cell) return { cells: cut(line, delimiter), line, end };
  const cells: string[] = [];
  cell.lastIndex = start;
  for (let found = cell.exec(text); found; found = found[2] === delimiter ? cell.exec(text) : null) {
    cells.push(found[1] as string);
    end = cell.lastIndex - (found[2] ? 1 : 0);
  }
  return { cells, line: text.slice(start, end).trimEnd(), end };
}

function valueOf(cell: string): string {
  const text = cell.trim();
  return text.length > 1 && text.startsWith('"') && text.endsWith('"') ? text.slice(1, -1).replaceAll('""', '"') : text;
}

function isHeading(cell: string): boolean {
  const name = valueOf(cell);
  return (
    name.length <= 100 && !/[@={}<>"]|: |^\[|\d{5}|\d-\d+-\d|[.!?] \p{Lu}/u.test(name) && name.split(" ").length <= 12
  );
}

function isSpaced({ line }: Pick<Row, "line">, delimiter: string): boolean {
  return delimiter === SPACES || ((delimiter === "," || delimiter === ";") && line.includes(`${delimiter} `));
}

/** Two lines of prose can have as many commas as each other. */
function isSure(header: Row, delimiter: string, rows: number): boolean {
  const { cells, line } = header;
  const names = cells.map(valueOf);
  if (names.filter((name) => /\p{L}/u.test(name)).length * 2 < names.filter(Boolean).length) return false;
  if (!isSpaced(header, delimiter) || line.startsWith('"'))
    return names.filter(Boolean).length > 1 || delimiter === "|";
  if (names.some((name) => !name || name.split(" ").length > 5 || /[.!?]$/.test(name))) return false;
  const known = names.some((name) => name.split(" ").length <= 3 && COMMON_HEADING.test(name.replaceAll("_", " ")));
  return known || (names.length > 2 && rows > 1);
}

/** After a blank line, a line of words is a new header if it has none of the digits that a column has had so far. */
function startsAnother(row: Row, header: Row, last: string[] | string | undefined): boolean {
  if (!row.cells.every(isHeading)) return false;
  const names = header.cells.map(valueOf);
  const hadDigits = (i: number): boolean => Array.isArray(last) && /\d/.test(last[i] ?? "");
  return row.cells.some(
    (cell, i) => /\p{L}/u.test(cell) && !/\d/.test(cell) && (hadDigits(i) || names.includes(valueOf(cell))),
  );
}

function readBody(text: string, header: Row, delimiter: string): { rows: Grid["rows"]; end: number; ruled: boolean } {
  const rows: Grid["rows"] = [];
  let [end, ruled, afterBlank] = [header.end, false, false];
  const after = (row: Row): Row | undefined =>
    row.end < text.length ? rowAt(text, row.end + 1, delimiter) : undefined;
  for (let row = after(header), next: Row | undefined; row; row = next) {
    next = after(row);
    const fits = row.cells.length === header.cells.length;
    if (!row.line.trim()) {
      afterBlank = true;
      continue;
    }
    if (RULER.test(row.line)) {
      if (afterBlank) break;
      ruled ||= rows.length === 0;
    } else {
      const isRuled = next !== undefined && next.line.includes("|") && RULER.test(next.line);
      if (rows.length > 0 && isRuled && row.cells.every(isHeading)) break;
      if (afterBlank && (!fits || startsAnother(row, header, rows.at(-1)))) break;
      // A sentence or a count below the rows is no row. One above more rows may be the rest of a cell.
      const closes = row.cells.length === 1 && /\p{L}{3}/u.test(row.line) && /\S \S|^\W*```/.test(row.line);
      if (
        (closes && (next?.cells.length !== header.cells.length || startsAnother(next, header, rows.at(-1)))) ||
        row.line.startsWith("```")
      )
        break;
      rows.push(fits ? row.cells : row.line);
      const tries = isSpaced(header, delimiter) && !ruled ? 1 : 3;
      if (rows.length === tries && rows.every((one) => typeof one === "string")) break;
    }
    [end, afterBlank] = [row.end, false];
  }
  return { rows, end, ruled };
}

function gridOf(header: Row, rows: Grid["rows"], delimiter: string, ruled: boolean): Grid {
  const edge = delimiter === "|" && header.line.trimStart().startsWith("|") ? "|" : "";
  const needsQuotes = new RegExp(`["\\r\\n${delimiter}]`);
  const line = (row: string[] | string): string =>
    typeof row === "string"
      ? row
      : edge + row.reduce((cells, cell, i) => (i > 0 ? cells + delimiter + cell : cell), "") + edge;
  return {
    header: header.cells,
    rows,
    valueOf: delimiter === "|" ? (cell) => valueOf(cell).replaceAll("\\|", "|") : valueOf,
    split: (row) => cut(row, delimiter),
    cellOf(value) {
      if (delimiter === "|") return ` ${value.replaceAll("|", "\\|").replaceAll("\n", " ")} `;
      return delimiter !== SPACES && needsQuotes.test(value) ? `"${value.replaceAll('"', '""')}"` : value;
    },
    write(names, body) {
      const ruler = ruled && delimiter === "|" ? [names.map(() => "---")] : [];
      return [names, ...ruler, ...body].map(line).join("\n");
    },
  };
}

/** One record as `psql -x` prints it: a ruler, and then a name and its value on each line. */
function readExpanded(text: string, start: number, title: string, open: Open): Section | undefined {
  const rows: string[][] = [];
  let end = start + title.length;
  while (end < text.length) {
    const line = text.slice(end + 1, lineEnd(text, end + 1));
    const bar = line.indexOf("|");
    if (bar < 0 || !line.slice(0, bar).trim()) break;
    rows.push([line.slice(0, bar), line.slice(bar + 1)]);
    end += line.length + 1;
  }
  const grid = gridOf({ cells: ["Field", "Value"], line: "", end }, rows, "|", false);
  grid.write = (_, body) => [title, ...body.map((row) => [row].flat().join("|"))].join("\n");
  return rows.length > 0 ? { value: readGrid(grid, text.slice(start, end), open), end } : undefined;
}

/** The table whose header is the line at `start`. */
export function readTableSection(text: string, start: number, open: Open): Section | undefined {
  const line = text.slice(start, lineEnd(text, start));
  if (line.startsWith("-[ RECORD ")) return readExpanded(text, start, line, open);
  if (start + line.length >= text.length || RULER.test(line.slice(0, 200))) return undefined;
  const [bare, isSentence] = [line.trim(), /[.!?]/.test(line.trimEnd().slice(-1))];
  for (const delimiter of DELIMITERS) {
    if (!bare.includes(delimiter) || (isSentence && !line.startsWith('"') && isSpaced({ line }, delimiter))) continue;
    // The tab behind a line's number sets no column apart.
    if (delimiter === "\t" && /^\d+\t[^\t]*$/.test(bare)) continue;
    const header = rowAt(text, start, delimiter);
    if (header.cells.length < 2 && !/^\s*\|/.test(line)) continue;
    if (!header.cells.every(isHeading) || !isSure(header, delimiter, Infinity)) continue;
    const { rows, end, ruled } = readBody(text, header, delimiter);
    const fitting = rows.filter((row) => typeof row !== "string").length;
    if (fitting === 0 || !isSure(header, delimiter, fitting)) continue;
    return { value: readGrid(gridOf(header, rows, delimiter, ruled), text.slice(start, end), open), end };
  }
  return undefined;
}

/** A table that was split into its lines. */
export function readLines(list: Value[], source: readonly unknown[], open: Open): Value {
  const [first] = source;
  if (source.length < 2 || typeof first !== "string" || !/\S[,;\t]\S|\|/.test(first)) return list;
  if (!COMMON_HEADING.test(first) || source.some((line) => typeof line !== "string" || line.includes("\n")))
    return list;
  const text = source.join("\n").trimEnd();
  const { value: table, end } = readTableSection(text, 0, open) ?? {};
  if (!(table instanceof Encoded) || end !== text.length) return list;
  return new Encoded("table", source, table.content, (content) => writeText(table.with(content)).split("\n"));
}
