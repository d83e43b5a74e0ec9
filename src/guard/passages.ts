import type { Tally } from "./tally.js";

const SECTION_END = /^\W*end(?: of)?\b/i;

/** A short line that is no sentence and no `Label: value`, or one that is all in brackets or capitals. */
export function isHeading(line: string): boolean {
  const text = line.trim();
  if (/^#+ |^[[(<*=-].*[\])>*=-]$|:$/.test(text) || (/\p{Lu}{3}/u.test(text) && !/\p{Ll}|\d{3}/u.test(text)))
    return true;
  return (
    /^(?:\d+[.)] )?\p{Lu}[^|\t]{0,70}$/u.test(text) && !/[.!?,;]$|: \S|\d{3}/.test(text) && text.split(" ").length <= 8
  );
}

/** The number of `#` before a Markdown heading. Any other heading ranks lowest. */
const rankOf = (line: string): number => /^#+(?= )/.exec(line)?.[0].length ?? 9;

/** A line that a text was wrapped on to, in the middle of a sentence. */
function continues(line: string, above: string): boolean {
  return (
    line.trim() !== "" &&
    above.trim() !== "" &&
    (/^\s*\p{Ll}/u.test(line) || /^\s{2,}/.test(line) || /^.{60,}[\p{Ll},]$/u.test(above))
  );
}

function paragraphsOf(text: string): string[] {
  const paragraphs: string[][] = [];
  let above = "";
  for (const line of text.split("\n")) {
    if (continues(line, above)) paragraphs.at(-1)?.push(line);
    else paragraphs.push([line]);
    above = line;
  }
  return paragraphs.map((lines) => lines.join("\n"));
}

/** A section ends at a line that says so, at the next heading that follows a blank line, or with the text. */
export function withoutPassages(text: string, markerIn: (text: string) => string | undefined, tally: Tally): string {
  if (markerIn(text) === undefined) return text;
  const paragraphs = paragraphsOf(text);
  let section: { rank: number; hasBody: boolean; lastIndex: number } | undefined;
  const kept = paragraphs.filter((paragraph, index) => {
    const heading = isHeading(paragraph.split("\n")[0] ?? "");
    if (section) {
      const apart = !paragraphs[index - 1]?.trim() || paragraph.startsWith("#");
      const next = section.hasBody && heading && apart && rankOf(paragraph) <= section.rank;
      section.hasBody ||= !heading && paragraph.trim() !== "";
      const closes = index === section.lastIndex;
      const goesOn = !next || section.lastIndex > index;
      if (closes || !goesOn) section = undefined;
      if (closes || goesOn) return false;
    }
    const marker = markerIn(paragraph);
    if (marker === undefined) return true;
    tally.add("passages", `a passage marked "${marker}"`);
    if (heading && !SECTION_END.test(paragraph)) {
      const lastIndex = paragraphs.findIndex((later, at) => at > index && SECTION_END.test(later) && isHeading(later));
      section = { rank: rankOf(paragraph), hasBody: paragraph.includes("\n"), lastIndex };
    }
    return false;
  });
  return kept.join("\n");
}
