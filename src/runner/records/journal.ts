import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { isPrivacyPeekError, PrivacyPeekError } from "../../core/errors.js";
import { unwritable } from "../../core/files/write.js";
import type { Usage } from "../../models/chat.js";
import { archive, bringBackUnfinished, deleteUnmasked } from "./archive.js";
import { keptLine, parseLine } from "./large-lines.js";
import { lockFolder } from "./lock.js";
import { readRecord } from "./read.js";
import {
  ANY_SUITE,
  differences,
  missingCases,
  NO_USAGE,
  OUTPUT_FILES,
  PENDING_FILE,
  RECORD_FILE,
  rowKey,
  sortedRows,
  totalUsage,
  type BaseRow,
  type Ending,
  type Header,
  type RecordFormat,
  type RunRecord,
} from "./record.js";
import { LineAppender, lineOf, serialised, writeLines } from "./write.js";

export function clearOutputs(out: string): void {
  for (const file of OUTPUT_FILES) rmSync(join(out, file), { force: true });
}

/** A row is kept as its line, which the garbage collector need not walk, and which is ready when the record is sorted. */
interface Entry extends BaseRow {
  line(): Buffer;
}

function entryOf(row: BaseRow, line = lineOf(row)): Entry {
  const { caseId, repeat, error, usage } = row;
  return { caseId, repeat, error, usage, line: keptLine(line) };
}

function* linesOf(entries: readonly Entry[], header?: Header): Generator<Buffer> {
  if (header) yield lineOf(header);
  for (const { line } of entries) yield line();
}

/** A record that is being written. It holds the folder's lock until it ends. */
export class Journal<Details, Row extends BaseRow> {
  readonly notices: string[] = [];
  /** What the run had used before it was resumed. */
  spent: Usage = NO_USAGE;
  private readonly rows = new Map<string, Entry>();
  private readonly ended: LineAppender;
  private readonly pending: LineAppender;

  private constructor(
    private readonly out: string,
    public header: Header<Details>,
    private readonly unlock: () => void,
    private readonly expectsErrors = false,
  ) {
    this.ended = new LineAppender(join(out, RECORD_FILE));
    this.pending = new LineAppender(join(out, PENDING_FILE));
  }

  static async open<Details, Row extends BaseRow>(
    out: string,
    header: Header<Details>,
    format: RecordFormat<Details, Row>,
    resume: boolean,
  ): Promise<Journal<Details, Row>> {
    const journal = new Journal<Details, Row>(out, header, lockFolder(out), format.expectsErrors);
    try {
      const deleted = resume ? undefined : await deleteUnmasked(out, header);
      if (deleted) journal.notices.push(deleted);
      if (!existsSync(join(out, RECORD_FILE))) {
        if (resume) journal.notices.push(`There was no record to resume in ${out}, so the run began afresh.`);
      } else if (resume) {
        await bringBackUnfinished(out, header);
        journal.takeOver(await readRecord(out, format));
      } else {
        const notice = await archive(out, header);
        if (notice) journal.notices.push(notice);
      }
      journal.start();
    } catch (error) {
      journal.unlock();
      throw isPrivacyPeekError(error) ? error : unwritable(out, error);
    }
    return journal;
  }

  private takeOver({ header, rows }: RunRecord<Details, Row>): void {
    const shardOf = ({ shard }: Header): string | null => (shard ? `${shard.index}/${shard.count}` : null);
    const changed = differences(
      { ...header.identity, repeats: header.repeats, shard: shardOf(header) },
      { ...this.header.identity, repeats: this.header.repeats, shard: shardOf(this.header) },
    );
    if (changed.length > 0) {
      const what = `${join(this.out, RECORD_FILE)} cannot be resumed, for it was made with another ${changed.join("; ")}.`;
      throw new PrivacyPeekError("BAD_RECORD", what, "Use the settings that it was made with, or run without resume.");
    }
    for (const row of rows) this.rows.set(rowKey(row), entryOf(row));
    this.spent = header.ending?.usage ?? totalUsage(rows.map((row) => row.usage));
    // Rows outside today's selection were paid for too, so they stay in the run.
    const partial = new Set(missingCases({ header, rows }));
    const kept = rows.flatMap(({ caseId }) => (partial.has(caseId) ? [] : caseId));
    const plan = [...new Set([...this.header.plan, ...kept])];
    this.header = { ...this.header, runId: header.runId, startedAt: header.startedAt, plan, resumed: true };
  }

  /** Rows with an error wait in the pending file, so that no case has two lines and no evidence is lost. */
  private start(): void {
    clearOutputs(this.out);
    const rows = [...this.rows.values()];
    const unclean = rows.filter((row) => row.error !== undefined);
    if (unclean.length > 0) writeLines(join(this.out, PENDING_FILE), linesOf(unclean));
    else rmSync(join(this.out, PENDING_FILE), { force: true });
    const clean = rows.filter((row) => row.error === undefined);
    writeLines(join(this.out, RECORD_FILE), linesOf(clean, this.header));
  }

  /** The latest row of that case and repeat, from this run or from before a resume. */
  row(caseId: string, repeat: number): Row | undefined {
    const entry = this.rows.get(rowKey({ caseId, repeat }));
    return entry && (JSON.parse(entry.line().toString()) as Row);
  }

  append(row: Row): void {
    this.add(row, this.ended);
  }

  /** Keeps what is known of a case that is still under way, in case it never ends. */
  note(row: Row & { error: string }): void {
    this.add(row, this.pending);
  }

  private add(row: Row, file: LineAppender): void {
    const line = lineOf(row);
    file.append(line);
    this.rows.set(rowKey(row), entryOf(row, line));
  }

  /** Closes the record. `unrun` are planned cases that nothing asked for, which leave the plan. */
  end(ending: Omit<Ending, "endedAt" | "finished">, unrun: ReadonlySet<string> = new Set()): RunRecord<Details, Row> {
    this.ended.close();
    this.pending.close();
    const rows = sortedRows(this.rows.values());
    const plan = this.header.plan.filter((id) => !unrun.has(id));
    const whole =
      ending.earlyStop !== undefined || missingCases({ header: { ...this.header, plan }, rows }).length === 0;
    const isSettled = this.expectsErrors || rows.every((row) => row.error === undefined);
    const finished = whole && ending.stopped === undefined && isSettled;
    const header = { ...this.header, plan, ending: { endedAt: new Date().toISOString(), finished, ...ending } };
    try {
      writeLines(join(this.out, RECORD_FILE), linesOf(rows, header));
      rmSync(join(this.out, PENDING_FILE), { force: true });
    } finally {
      this.unlock();
    }
    let parsed: Row[] | undefined;
    return {
      header,
      // Parsed only for a caller that asks for them.
      get rows() {
        return (parsed ??= rows.map(({ line }) => parseLine(line().toString()) as Row));
      },
    };
  }

  /** Stores a record that was put together elsewhere, such as merged shards. */
  static async store(out: string, { header, rows }: RunRecord): Promise<void> {
    const journal = await Journal.open(out, header, ANY_SUITE, false);
    try {
      const warnings = [...(header.ending?.warnings ?? []), ...journal.notices];
      const stored = header.ending ? { ...header, ending: { ...header.ending, warnings } } : header;
      writeLines(join(out, RECORD_FILE), serialised([stored], rows));
    } finally {
      journal.unlock();
    }
  }
}
