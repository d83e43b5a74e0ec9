// A search reads a text twice: as it stands, and as the values that it holds once every encoding is taken off.
import type { Span } from "../../detection/detector.js";
import { createFinder, type Finder } from "../../detection/matching/find.js";
import { Encoded, mapChildren, Unread, type Value, visitValue } from "../../detection/values/index.js";
import { undisguised, undisguisedWhole } from "../../detection/matching/disguised.js";
import { PHRASE_BREAK } from "../../detection/matching/phrases.js";
import { readRecent } from "../reading/recent.js";

/** So that no phrase or number is found across two values. */
const BETWEEN = `\n${PHRASE_BREAK}\n`;

/** Several checks read the same return, one after another. */
export const opened = readRecent;

function undisguisedTexts(text: string): string[] {
  return undisguised(text).map((reading) => reading.text);
}

/** Every key and value, as one text. */
function valuesIn(value: Value): string {
  const texts = new Set<string>();
  visitValue(value, {
    guesses: true,
    key: (key) => void texts.add(key),
    leaf: (leaf) => void (leaf !== null && leaf !== undefined && texts.add(String(leaf))),
  });
  return [...texts].flatMap((text) => [text, ...undisguisedTexts(text)]).join(BETWEEN);
}

/** The smallest encoded part that holds a value and can be seen in the text. */
function placeOf(text: string, value: Value, holds: (values: string) => boolean): Span {
  let span = { start: 0, end: text.length };
  let looks = 2000;
  const descend = (node: Value): void => {
    const source = node instanceof Encoded ? node.data : node instanceof Unread ? node.source : undefined;
    const start = typeof source === "string" ? text.indexOf(source, span.start) : -1;
    if (start >= 0) span = { start, end: start + (source as string).length };
    let holder: Value;
    mapChildren(node, (child) => {
      if (holder === undefined && looks-- > 0 && holds(valuesIn(child))) holder = child;
      return child;
    });
    if (holder !== undefined) descend(holder);
  };
  descend(value);
  return span;
}

/** As `createFinder`, but it also finds a value that only shows once the text is opened, such as one in base64. */
export function createOpeningFinder(values: readonly string[]): Finder {
  const find = createFinder(values);
  return (text) => {
    const hits = find(text);
    const seen = new Set(hits.map(({ value }) => value));
    if (seen.size === values.length) return hits;
    const inside = opened(text);
    const readings = [...(inside === text ? undisguisedTexts(text) : [valuesIn(inside)]), ...undisguisedWhole(text)];
    if (readings.length === 0) return hits;
    const plain = hits.length;
    for (const { value } of find(readings.join(BETWEEN))) {
      if (seen.has(value)) continue;
      seen.add(value);
      // Each place takes a search of its own, so only the first few are narrowed down.
      const holds = (part: string): boolean => find(part).some((hit) => hit.value === value);
      hits.push({ value, ...placeOf(text, hits.length < plain + 20 ? inside : null, holds) });
    }
    return hits.length > plain ? hits.sort((a, b) => a.start - b.start) : hits;
  };
}
