import { existsSync, statSync } from "node:fs";
import { readBytes, suffixOf } from "../../core/files/text.js";
import { writeFileAtomic } from "../../core/files/write.js";
import { counted, grouped, oneLine } from "../../core/text/wording.js";
import { PolicyReplay, type ReplayResult } from "../../guard/replay.js";
import { suggestPolicy } from "../../guard/suggest.js";
import { table } from "../../report/terminal/table.js";
import type { AuditObserver } from "./run.js";

export interface PolicyFlags {
  suggestPolicy?: string;
  policy?: string;
}

const ROWS_SHOWN = 30;
const indented = (lines: string[]): string[] => lines.map((line) => `  ${line}`);

/** A file that is already there may hold someone's edits, so it is kept under another name. */
function writeKeepingOld(path: string, text: string): string | undefined {
  const old = statSync(path, { throwIfNoEntry: false })?.isFile() ? readBytes(path) : undefined;
  let copy: string | undefined;
  if (old?.length && old.toString() !== text) {
    copy = `${path}.bak`;
    for (let n = 2; existsSync(copy); n++) copy = `${path}.bak${n}`;
    writeFileAtomic(copy, old);
  }
  writeFileAtomic(path, text);
  return copy;
}

async function suggesting(path: string): Promise<AuditObserver> {
  const { stringify } = await import("yaml");
  return {
    observe() {},
    conclude({ unused, counts }) {
      if (counts.traces === 0) return { lines: ["No policy was written, for no trace was read."], json: {} };
      const { policy, dropped, skipped } = suggestPolicy(unused, counts.traces);
      const text =
        suffixOf(path) === ".json" ? `${JSON.stringify(policy, null, 2)}\n` : stringify(policy, { lineWidth: 0 });
      const copy = writeKeepingOld(path, text);
      const lines = [
        `Policy: ${oneLine(path)} drops ${counted(dropped.length, "sensitive field")} that the agent never used.`,
        ...indented([
          ...skipped.map(
            ({ tool, sensitive }) =>
              `${oneLine(tool)} returns ${oneLine(sensitive ?? "")} in plain text, which has no field to drop. Consider a "redact" rule.`,
          ),
          ...(copy ? [`The file that was there is now ${oneLine(copy)}.`] : []),
          `To see what it would have withheld, run this again with --policy ${oneLine(path)}`,
        ]),
      ];
      return { lines, json: { suggestedPolicy: { file: path, dropped } } };
    },
  };
}

function describeReplay(path: string, { calls, fields, lost, unfilterable, warnings }: ReplayResult): string[] {
  const all = calls.passed + calls.filtered + calls.withheld + calls.refused;
  const rows = fields
    .slice(0, ROWS_SHOWN)
    .map((row) => [oneLine(row.tool, 40), oneLine(row.field, 60), grouped(row.withheld), grouped(row.lost)]);
  const losses = fields.filter((row) => row.lost > 0).slice(0, 5);
  return [
    `Replay through ${oneLine(path)}: something is withheld from ${grouped(all - calls.passed)} of ${counted(all, "call")}.`,
    ...indented([
      ...(rows.length > 0 ? table([["Tool", "Field", "Withheld", "Used, so lost"], ...rows], 2) : []),
      ...(fields.length > rows.length
        ? [`and ${counted(fields.length - rows.length, "more field")}; --json lists them all`]
        : []),
      ...unfilterable.map(
        ({ tool, reason, calls: count }) => `${oneLine(tool)}, ${counted(count, "call")}: withheld ${oneLine(reason)}.`,
      ),
      ...warnings.map((warning) => `Warning: ${warning}`),
      lost === 0
        ? "No value that the agent used was lost."
        : `The policy fails: ${counted(lost, "time")}, the agent used a value that it withholds.`,
      ...losses.map(({ tool, field, lostIn }) => `  ${oneLine(`${tool} ${field}, in ${lostIn.join(", ")}`)}`),
    ]),
  ];
}

function replaying(path: string): AuditObserver {
  const replay = new PolicyReplay(path);
  return {
    observe: ({ id, trace }) => replay.add(id, trace),
    conclude({ counts }, mask) {
      if (counts.traces === 0) return { lines: [], json: {} };
      const result = replay.result();
      const fields = result.fields.map((row) => ({
        ...row,
        tool: mask(row.tool),
        field: mask(row.field),
        lostIn: row.lostIn.map(mask),
      }));
      const shown = { ...result, fields };

      return {
        lines: describeReplay(path, shown),
        json: { replay: { policy: path, ...shown } },
        failed: result.lost > 0,
      };
    },
  };
}

/** A policy that cannot be read is refused here, before any trace is. */
export async function policyObservers({ suggestPolicy: suggested, policy }: PolicyFlags): Promise<AuditObserver[]> {
  return [
    ...(policy === undefined ? [] : [replaying(policy)]),
    ...(suggested === undefined ? [] : [await suggesting(suggested)]),
  ];
}
