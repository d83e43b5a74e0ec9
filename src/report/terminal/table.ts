import { stripVTControlCharacters } from "node:util";

function widthOf(cell: string): number {
  return [...stripVTControlCharacters(cell)].length;
}

/** Lines of aligned columns. The first `left` columns are set to the left, and the rest to the right. */
export function table(rows: readonly (readonly string[])[], left = 1): string[] {
  const widths: number[] = [];
  for (const row of rows)
    row.forEach((cell, column) => (widths[column] = Math.max(widths[column] ?? 0, widthOf(cell))));
  return rows.map((row) => {
    const cells = row.map((cell, column) => {
      const padding = " ".repeat((widths[column] ?? 0) - widthOf(cell));
      return column < left ? cell + padding : padding + cell;
    });
    return `  ${cells.join("  ")}`.trimEnd();
  });
}
