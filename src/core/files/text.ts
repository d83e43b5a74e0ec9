import { closeSync, createReadStream, fstatSync, openSync, readFileSync } from "node:fs";
import { isPrivacyPeekError, messageOf, PrivacyPeekError, systemCode } from "../errors.js";
import { type Decoder, decoderFor, notText } from "./encoding.js";
import { inMebibytes, LIMITS, tooLarge } from "./limits.js";

export interface Line {
  /** Counted from 1. */
  line: number;
  text: string;
  /** It is the last, and has no line end. */
  isOpen?: true;
}

/** A file that an operating system or an editor left beside the user's own. Takes a name or a path. */
export function isStray(name: string): boolean {
  return /(?:^|[\\/])(?:(?:\.DS_Store|Thumbs\.db|desktop\.ini|\.gitkeep|Icon\r|(?:\._|~\$|\.~lock\.)[^\\/]*|\.[^\\/]+\.sw[op]|[^\\/]+(?:~|:Zone\.Identifier))$|(?:__MACOSX|\.ipynb_checkpoints)(?:$|[\\/]))/i.test(
    name,
  );
}

/** A name's suffix in lower case, with its dot; empty where it has none. */
export function suffixOf(name: string): string {
  return /(?<=[^\\/])\.[^.\\/]+$/.exec(name)?.[0].toLowerCase() ?? "";
}

/** Explains a failure to open or read a file or a folder. */
export function unreadable(path: string, error: unknown): PrivacyPeekError {
  if (isPrivacyPeekError(error)) return error;
  const fail = (what: string, fix: string): PrivacyPeekError =>
    new PrivacyPeekError("BAD_FILE", `${path} ${what}.`, fix, { cause: error });
  switch (systemCode(error)) {
    case "ENOENT":
    case "ENOTDIR":
      return fail("does not exist", `Check the path. A relative one starts from ${process.cwd()}.`);
    case "EISDIR":
      return fail("is a folder, not a file", "Name a file inside it.");
    case "EACCES":
    case "EPERM":
      return fail("cannot be read: permission denied", "Give this user the right to read it.");
    default:
      return fail(`cannot be read: ${messageOf(error)}`, "Check the file, and try again.");
  }
}

export function readBytes(path: string, limit: number = LIMITS.fileBytes): Buffer {
  let descriptor: number | undefined;
  try {
    descriptor = openSync(path, "r");
    const { size } = fstatSync(descriptor);
    if (size > limit) throw tooLarge(path, size, limit);
    return readFileSync(descriptor);
  } catch (error) {
    throw unreadable(path, error);
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

/** Joined files have a byte-order mark in the middle too, so every one goes. */
function tidy(text: string, name: string): string {
  if (text.includes("\0")) throw notText(name, "it holds zero bytes, so it is binary or in another encoding");
  const unmarked = text.includes("\ufeff") ? text.replaceAll("\ufeff", "") : text;
  return unmarked.includes("\r") ? unmarked.replace(/\r\r?\n|\r/g, "\n") : unmarked;
}

/** DOS programs end a file with Ctrl-Z. */
function withoutEndMark(text: string): string {
  return text.endsWith("\x1a") ? text.slice(0, -1) : text;
}

/** The text of a file, with `\n` line ends and no byte-order mark. */
export function decodeText(bytes: Uint8Array, name = "The file"): string {
  const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  return tidy(withoutEndMark(decoderFor(buffer, name)(buffer, true)), name);
}

export function readText(path: string): string {
  return decodeText(readBytes(path), path);
}

/**
 * The same text as `readText` gives, in pieces, for a file of any size. With `mayBeTorn`, the file's writer may have been
 * killed, so a last character that may be cut in two is dropped.
 */
export async function* readTextChunks(path: string, { mayBeTorn = false } = {}): AsyncGenerator<string> {
  let decode: Decoder | undefined;
  let held = "";
  try {
    for await (const bytes of createReadStream(path) as AsyncIterable<Buffer>) {
      decode ??= decoderFor(bytes, path);
      const text = held + decode(bytes, false);
      // What these last characters mean depends on what follows them.
      // oxlint-disable-next-line no-control-regex
      held = /(?:\r\r?|\x1a|[\ud800-\udbff])$/.exec(text.slice(-2))?.[0] ?? "";
      const ready = tidy(text.slice(0, text.length - held.length), path);
      if (ready) yield ready;
    }
  } catch (error) {
    throw unreadable(path, error);
  }
  if (mayBeTorn) return;
  const rest = tidy(withoutEndMark(held + (decode?.(Buffer.alloc(0), true) ?? "")), path);
  if (rest) yield rest;
}

/** Each line that is not blank, with its number in the file. Our own files are read with no `limit`. */
export async function* readLines(
  path: string,
  { mayBeTorn = false, limit = LIMITS.lineLength } = {},
): AsyncGenerator<Line> {
  let line = 1;
  let begun = "";
  for await (const chunk of readTextChunks(path, { mayBeTorn })) {
    let start = 0;
    for (let end = chunk.indexOf("\n"); end >= 0; end = chunk.indexOf("\n", start)) {
      const text = begun + chunk.slice(start, end);
      if (/\S/.test(text)) yield { line, text };
      [begun, start, line] = ["", end + 1, line + 1];
    }
    begun += chunk.slice(start);
    if (begun.length > limit) {
      const what = `${path}, line ${line} is longer than the limit of ${inMebibytes(limit)}.`;
      throw new PrivacyPeekError("BAD_FILE", what, "Put each record on a line of its own.");
    }
  }
  if (/\S/.test(begun)) yield { line, text: begun, isOpen: true };
}
