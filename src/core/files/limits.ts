import { PrivacyPeekError } from "../errors.js";
import { grouped } from "../text/wording.js";

const MIB = 1024 * 1024;

/** Input past one of these is refused. docs/corpus.md states them. */
export const LIMITS = {
  /** A file that is read whole. A streamed file has no limit. */
  fileBytes: 128 * MIB,
  /** One line of a streamed file, in characters. */
  lineLength: 128 * MIB,
  /** A YAML file: its parser needs about a hundred times as much memory. */
  yamlBytes: 4 * MIB,
  /** Arrays and objects inside one another, in JSON and YAML. */
  depth: 200,
  /** What one .docx, .xlsx or .pdf unpacks to. */
  unpackedBytes: 128 * MIB,
} as const;

export function inMebibytes(bytes: number): string {
  return `${grouped(Math.ceil(bytes / MIB))} MiB`;
}

export function tooLarge(path: string, size: number, limit: number): PrivacyPeekError {
  const what = `${path} is too large: ${inMebibytes(size)}, and the limit is ${inMebibytes(limit)}.`;
  return new PrivacyPeekError("BAD_FILE", what, "Split it into smaller files.");
}

export function tooDeep(where: string): PrivacyPeekError {
  return new PrivacyPeekError("BAD_FILE", `${where} is nested more than ${LIMITS.depth} levels deep.`, "Flatten it.");
}
