import { isUtf8 } from "node:buffer";
import { createRequire } from "node:module";
import type Iconv from "iconv-lite";
import { PrivacyPeekError } from "../errors.js";

/** Turns a file's bytes into text, piece by piece. A character may be split between two pieces. */
export type Decoder = (bytes: Buffer, last: boolean) => string;

type WideEncoding = "utf-16le" | "utf-16be" | "utf-32le" | "utf-32be";

/** Loaded on demand: nearly every file is UTF-8, and never needs it. */
function iconv(): typeof Iconv {
  return createRequire(import.meta.url)("iconv-lite") as typeof Iconv;
}

export function notText(name: string, cause: string): PrivacyPeekError {
  return new PrivacyPeekError("BAD_FILE", `${name} cannot be read as text: ${cause}.`, "Save it as UTF-8 text.");
}

const BINARY_FORMATS: [magic: string, kind: string][] = [
  ["PK\x03\x04", "a zip archive, such as an .xlsx or .docx"],
  ["\xd0\xcf\x11\xe0", "an old or password-protected Office file"],
  ["\x1f\x8b", "compressed with gzip"],
  ["%PDF-", "a PDF"],
  ["{\\rtf", "rich text (RTF)"],
];

/** Chooses the decoder by the file's first bytes. */
export function decoderFor(head: Buffer, name: string): Decoder {
  const start = head.toString("latin1", 0, 8);
  const binary = BINARY_FORMATS.find(([magic]) => start.startsWith(magic));
  if (binary) throw notText(name, `it is ${binary[1]}`);
  const wide = markedEncoding(start) ?? unmarkedEncoding(head.subarray(0, 4096));
  return wide ? wideDecoder(wide, name) : byteDecoder(name);
}

function markedEncoding(start: string): WideEncoding | undefined {
  if (start.startsWith("\xff\xfe\0\0")) return "utf-32le";
  if (start.startsWith("\0\0\xfe\xff")) return "utf-32be";
  if (start.startsWith("\xff\xfe")) return "utf-16le";
  return start.startsWith("\xfe\xff") ? "utf-16be" : undefined;
}

/** Text in other encodings has no zero bytes. In UTF-16, each space, digit and line end has one, on the same side. */
function unmarkedEncoding(head: Buffer): WideEncoding | undefined {
  if (!head.includes(0)) return undefined;
  let [little, big, ascii] = [0, 0, 0];
  for (let i = 0; i + 1 < head.length; i += 2) {
    const [first, second] = [head[i] as number, head[i + 1] as number];
    if (second === 0) little++;
    else if (first === 0) big++;
    if (first < 0x80 && second < 0x80 && first > 0 && second > 0) ascii++;
  }
  // Plain text with a stray zero is pairs of ASCII bytes almost throughout; Chinese in UTF-16 is, only in part.
  if (ascii > (head.length / 2) * 0.75 && !looksAlphabetic(head)) return undefined;
  if (little > big * 2) return "utf-16le";
  return big > little * 2 ? "utf-16be" : undefined;
}

/** Greek, Cyrillic, Hebrew, Arabic and the Indic scripts have a control code as the high byte of each character. */
function looksAlphabetic(head: Buffer): boolean {
  return head.filter((byte) => byte > 0 && byte < 0x11 && byte !== 0x0a && byte !== 0x0d).length > head.length / 4;
}

/** Plain text that a second program appended. Read as UTF-16 it would turn into Chinese, and hide what it says. */
function holdsPlainText(bytes: Buffer): boolean {
  const runs = bytes.toString("latin1").match(/[ -~\r\n]{10,}/g) ?? [];
  // A row of dots or box lines repeats two bytes, and by chance real Chinese has short runs too.
  return runs.some(
    (run) => new Set(run).size >= 8 && (run.length >= 32 || /[1-9]{2}\d\d|[a-z]{4} [a-z]{4}/i.test(run)),
  );
}

function wideDecoder(encoding: WideEncoding, name: string): Decoder {
  const decoder = iconv().getDecoder(encoding);
  const width = encoding.startsWith("utf-16") ? 2 : 4;
  let length = 0;
  return (bytes, last) => {
    length += bytes.length;
    if ((last && length % width !== 0) || holdsPlainText(bytes)) {
      throw notText(name, `it is ${encoding.toUpperCase()}, but is cut short or is partly in another encoding`);
    }
    return decoder.write(bytes) + (last ? (decoder.end() ?? "") : "");
  };
}

function byteDecoder(name: string): Decoder {
  let held: Buffer = Buffer.alloc(0);
  return (piece, last) => {
    const bytes = held.length > 0 ? Buffer.concat([held, piece]) : piece;
    const end = last ? bytes.length : wholeCharacters(bytes);
    held = Buffer.from(bytes.subarray(end));
    const whole = bytes.subarray(0, end);
    return isUtf8(whole) ? whole.toString("utf8") : decodeWestern(whole, name);
  };
}

/** The length of `bytes` without a last UTF-8 character that may go on in the next piece. */
function wholeCharacters(bytes: Buffer): number {
  for (let i = bytes.length - 1; i >= Math.max(0, bytes.length - 3); i--) {
    if ((bytes[i] as number) >= 0xc0) return i;
  }
  return bytes.length;
}

/** Windows-1252, or a file that two programs wrote to: each run of non-ASCII bytes is read in its own encoding. */
function decodeWestern(bytes: Buffer, name: string): string {
  const { decode } = iconv();
  const latin1 = bytes.toString("latin1");
  const runs = new Map<string, { bytes: Buffer; utf8: boolean }>();
  let balance = 0;
  for (const [text] of latin1.matchAll(/[\x80-\xff]+/g)) {
    let run = runs.get(text);
    if (!run) {
      const runBytes = Buffer.from(text, "latin1");
      runs.set(text, (run = { bytes: runBytes, utf8: isUtf8(runBytes) }));
    }
    balance += run.utf8 ? 1 : -1;
  }
  const decoded = new Map<string, string>();
  for (const [text, run] of runs) {
    // `ß“` is valid UTF-8 by chance, but no one writes `Ã©` or `â€™`.
    if (run.utf8 && (balance >= 0 || text.length > 2 || /^[\xc2\xc3]/.test(text))) {
      decoded.set(text, run.bytes.toString("utf8"));
      continue;
    }
    const western = decode(run.bytes, "windows-1252");
    // No Western word has four accented letters in a row. Read as one, a Cyrillic or Japanese name would never match.
    if (/\ufffd|\p{L}{4}/u.test(western)) throw notText(name, "it is not in UTF-8, UTF-16 or Windows-1252");
    decoded.set(text, western);
  }
  return latin1.replace(/[\x80-\xff]+/g, (text) => decoded.get(text) as string);
}
