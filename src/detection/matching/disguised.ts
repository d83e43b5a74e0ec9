// Readings of a string that the value reader does not take, since they may be wrong. A search loses nothing by trying them.
import type { Span } from "../detector.js";

const CODE = /(?:[\w+/-]|%2[BF]){12}[\w+/-]*(?:%2[BF][\w+/-]*){0,10000}/gi;
/** A mail escapes no digit, so `number=35` does not hold a 5. */
const QUOTED = /=(?!3\d)(?=[\dA-F]{2})/g;
const NOT_HEX = /[^\da-f]/i;
/** A `Buffer`, as JSON spells it. */
const BUFFER = /Buffer\\*",\s*\\*"data\\*":\s*\[([\d,\s]*)\]/g;

/** Random bytes, as those of an id or a hash, would hold a short value by chance. */
function asWords(bytes: Buffer): string[] {
  const text = bytes.toString().replaceAll("\0", "");
  return text.replace(/[\t\n\r -~]+/g, "").length * 4 < text.length ? [text] : [];
}

/** The text in a token, a URL's parameter, hexadecimal or a mail's body, each with the place of its disguise. */
export function undisguised(text: string): (Span & { text: string })[] {
  const readings: (Span & { text: string })[] = [];
  if (text.length < 12) return readings;
  // `matchAll` would copy the pattern for each text.
  for (let match; (match = CODE.exec(text));) {
    const { 0: escaped, index: start } = match;
    const code = decodeURIComponent(escaped);
    const encoding = !NOT_HEX.test(code) ? "hex" : /[A-Z]/.test(code) ? "base64" : undefined;
    for (const words of encoding ? asWords(Buffer.from(code, encoding)) : []) {
      readings.push({ text: words, start, end: start + escaped.length });
    }
  }
  if (/=(?:[\dA-F]{2}|\r?\n)/.test(text)) {
    readings.push({ text: text.replace(/=\r?\n/g, "").replace(QUOTED, "%"), start: 0, end: text.length });
  }
  return readings;
}

export function withoutInlineTags(text: string): string {
  return text.replace(/<\\?\/?(?:[biua]|em|strong|span|mark|wbr)\b[^<>]{0,300}>/g, "");
}

/** A `Buffer`'s numbers, and markup without its inline tags. These span several fields, so they come from the whole text. */
export function undisguisedWhole(text: string): string[] {
  const buffers = [...text.matchAll(BUFFER)].map(([, bytes = ""]) =>
    Buffer.from(bytes.split(",").map(Number)).toString(),
  );
  const bare = withoutInlineTags(text);
  return bare === text ? buffers : [...buffers, bare];
}
