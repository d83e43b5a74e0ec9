import { existsSync, mkdirSync, readdirSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { counted } from "../core/text/wording.js";
import { readHeader, readRecord } from "./read.js";
import { ANY_SUITE, differences, PENDING_FILE, RECORD_FILE, type Header } from "./record.js";

// Where a record goes when a new run takes its folder.

const UNFINISHED = "unfinished-";

function moveRecord(from: string, to: string): string {
  mkdirSync(to, { recursive: true });
  for (const file of [PENDING_FILE, RECORD_FILE]) {
    if (existsSync(join(from, file))) renameSync(join(from, file), join(to, file));
    else rmSync(join(to, file), { force: true });
  }
  return to;
}

/** Makes room for a new record. Returns a notice where an unfinished one was moved. */
export async function moveAside(out: string): Promise<string | undefined> {
  const move = (name: string): string => moveRecord(out, join(out, name));
  const header = await readHeader(out);
  if (header.ending?.finished) {
    // Rerunning single cases must not push out the full run that they came from.
    if (!header.narrowed || header.resumed) move("previous");
    return undefined;
  }
  const { rows } = await readRecord(out, ANY_SUITE);
  if (rows.length === 0) return undefined;
  const folder = move(
    `${UNFINISHED}${header.startedAt.replace(/\W/g, "").slice(0, 15)}-${header.runId.replace(/\W/g, "").slice(0, 4)}`,
  );
  return `An unfinished run of ${counted(rows.length, "row")} was moved to ${folder}. To finish it, resume with that folder as out.`;
}

/**
 * Looking into one failed case, by the rerun command, moves the unfinished run aside. A resume after that means the
 * unfinished run, and not the one case.
 */
export async function bringBackUnfinished(out: string, identity: Header["identity"]): Promise<void> {
  const { narrowed, resumed } = await readHeader(out);
  if (!narrowed || resumed) return;
  const folders = readdirSync(out).filter(
    (name) => name.startsWith(UNFINISHED) && existsSync(join(out, name, RECORD_FILE)),
  );
  for (const folder of folders
    .sort()
    .reverse()
    .map((name) => join(out, name))) {
    const header = await readHeader(folder);
    if (header.ending?.finished || (header.narrowed && !header.resumed)) continue;
    if (differences(header.identity, identity).length > 0) continue;
    await moveAside(out);
    moveRecord(folder, out);
    if (readdirSync(folder).length === 0) rmSync(folder, { recursive: true });
    return;
  }
}
