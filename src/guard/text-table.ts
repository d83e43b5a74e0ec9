// The reading layer's CSV parser gives values. A filter must give the text back as it was written, less some cells,
// and within a fraction of a millisecond, so it cuts the text itself and keeps each cell's quotes and spaces.

export interface TextTable {
  /** The lines above the header. */
  titles: string[];
  header: string[];
  rows: string[][];
  delimiter: string;
}

const DELIMITERS = ["\t", "|", ";", ","];
const MAX_TITLES = 5;

export function cellValue(cell: string): string {
  const text = cell.trim();
  return text.length > 1 && text.startsWith('"') && text.endsWith('"') ? text.slice(1, -1).replaceAll('""', '"') : text;
}

/** The line under the header of a Markdown table. */
export function isRuler(cells: readonly string[]): boolean {
  return cells.every((cell) => /^[\s:-]*$/.test(cell));
}

function cut(text: string, delimiter: string): string[][] {
  if (!text.includes('"')) return text.split(/\r\n?|\n/).map((line) => line.split(delimiter));
  const cell = new RegExp(`((?: *"[^"]*(?:""[^"]*)*")?[^${delimiter}\\r\\n]*)(\\r\\n|[^]|$)`, "y");
  const rows: string[][] = [[]];
  for (let found = cell.exec(text); found; found = found[2] ? cell.exec(text) : null) {
    rows.at(-1)?.push(found[1] as string);
    if (found[2] !== delimiter) rows.push([]);
  }
  return rows;
}

function isHeading(cell: string): boolean {
  const name = cellValue(cell);
  return name.length <= 60 && !/[@:={}"]|\d{5}|\d-\d+-\d|[.!?] \p{Lu}/u.test(name) && name.split(" ").length <= 6;
}

/** The text as a table, if after a few title lines every line has as many cells as the header. */
export function tableIn(text: string): TextTable | undefined {
  for (const delimiter of DELIMITERS.filter((candidate) => text.includes(candidate))) {
    const lines = cut(text, delimiter).filter((cells) => cells.some((cell) => cell.trim()));
    const width = lines.at(-1)?.length ?? 0;
    const isFull = (cells: string[]): boolean => cells.filter((cell) => cell.trim()).length > 1;
    const at = lines.findIndex((cells) => cells.length === width && isFull(cells));
    const [header, rows] = [lines[at], lines.slice(at + 1)];
    if (!header || at > MAX_TITLES || !header.every(isHeading) || rows.some((row) => row.length !== width)) continue;
    return { titles: lines.slice(0, at).map((cells) => cells.join(delimiter)), header, rows, delimiter };
  }
  return undefined;
}
