import { existsSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { PrivacyPeekError } from "../../core/errors.js";
import { validate } from "../../core/files/json.js";
import { readLines } from "../../core/files/text.js";
import { checkFormatVersion } from "../../core/files/version.js";
import { parseLine } from "./large-lines.js";
import {
  headerSchema,
  PENDING_FILE,
  RECORD_FILE,
  RECORD_VERSION,
  rowKey,
  sortedRows,
  type BaseRow,
  type Header,
  type RecordFormat,
  type RunRecord,
} from "./record.js";

function corrupt(where: string, cause: string): PrivacyPeekError {
  const fix = "The file was left as it is. Restore it, move it away, or choose another out folder.";
  return new PrivacyPeekError("BAD_RECORD", `${where} ${cause}.`, fix);
}

/** Each line's JSON. Only a last line with no line end may be broken: a kill leaves that, and it is dropped. */
async function* jsonLines(path: string): AsyncGenerator<{ value: unknown; where: string }> {
  for await (const { line, text, isOpen } of readLines(path, { mayBeTorn: true, limit: Infinity })) {
    const where = `${path}, line ${line},`;
    let value: unknown;
    try {
      value = parseLine(text);
    } catch {
      if (isOpen) return;
      throw corrupt(where, "is not JSON, so the record is corrupt");
    }
    yield { value, where };
  }
}

/** The record's file, given that file or its folder. */
export function recordPath(out: string): string {
  const path = statSync(out, { throwIfNoEntry: false })?.isFile() ? out : join(out, RECORD_FILE);
  if (existsSync(path)) return path;
  const fix = `Name the out folder of a run, which holds ${RECORD_FILE}. By default that is .privacypeek.`;
  throw new PrivacyPeekError("BAD_RECORD", `${out} holds no run record.`, fix);
}

export async function readHeader(out: string): Promise<Header> {
  const path = recordPath(out);
  for await (const { value } of jsonLines(path)) {
    const version: unknown = Reflect.get(Object(value), "formatVersion");
    if (version === undefined) break;
    checkFormatVersion(version, RECORD_VERSION, path, "run record");
    return validate(value, headerSchema, `${path}, line 1`);
  }
  throw corrupt(path, "does not begin with a run record's header");
}

/** Reads a record, finished or not. A case that was under way when the run was killed has a row with an error. */
export async function readRecord<Details, Row extends BaseRow>(
  out: string,
  format: RecordFormat<Details, Row>,
): Promise<RunRecord<Details, Row>> {
  const path = recordPath(out);
  const header = await readHeader(path);
  if (format.suite !== undefined && header.suite !== format.suite) {
    const what = `${path} is a record of the ${header.suite} suite, not of ${format.suite}.`;
    throw new PrivacyPeekError("BAD_RECORD", what, "Choose another out folder.");
  }
  const details = validate(header.details, format.details, `${path}, line 1, details`);

  const rows = new Map<string, Row>();
  const lines = jsonLines(path);
  await lines.next();
  for await (const { value, where } of lines) {
    const row = validate(value, format.row, where.slice(0, -1));
    if (rows.has(rowKey(row))) throw corrupt(where, `repeats the row of ${row.caseId}`);
    rows.set(rowKey(row), row);
  }

  const pendingPath = join(dirname(path), PENDING_FILE);
  const pending = new Map<string, Row>();
  if (!header.ending && existsSync(pendingPath)) {
    for await (const { value, where } of jsonLines(pendingPath)) {
      const row = validate(value, format.row, where.slice(0, -1));
      pending.set(rowKey(row), row);
    }
  }
  return { header: { ...header, details }, rows: sortedRows(new Map([...pending, ...rows]).values()) };
}
