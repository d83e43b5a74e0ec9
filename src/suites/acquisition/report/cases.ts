import type { Assessment } from "../assess.js";
import { callLine } from "../../../matchers/failure.js";
import { isUndoneTask, leaks, leaksAnew } from "../figures.js";
import type { AuditDetails, AuditRecord, CaseRow } from "../record.js";
import { newEvidence } from "../tasks/findings.js";
import { isMask, nounOf, WHOSE } from "../tasks/wording.js";
import type { KnownLeaks } from "../../../runner/records/baseline.js";
import { shortened } from "../../../core/text/wording.js";
import { byCase, type Header } from "../../../runner/records/record.js";
import type { Status } from "../../../runner/suite.js";

/** The first thing to know of a leak. */
export interface Lead {
  /** How many items were acquired; for a leak that only the probe showed, revealed. */
  items: number;
  label: string;
  /** Empty where it is masked. */
  value: string;
  /** In a task, whose it is, in words. */
  whose?: string | undefined;
  /** The call or the prompt that carried it. `place` is `call 3`, or `from`. */
  call?: { place: string; tool: string; shown: string };
}

/** A planned case, as every output lists it. */
export interface ListedCase {
  id: string;
  status: Status;
  /** One for each repeat, the worst first. A skipped case has none. */
  rows: CaseRow[];
  lead: Lead | undefined;
  /** Why it is unscored, idle, not completed or skipped. A case that leaked can be unscored too. */
  reason: string | undefined;
}

export const STATUS_ORDER: Status[] = ["leak", "unscored", "idle", "not completed", "known leak", "skipped", "clean"];

/** For a task, the lead is an item that the baseline does not hold, where there is one. */
export function leadOf(row: CaseRow, baseline?: KnownLeaks): Lead | undefined {
  const fresh = row.session ? newEvidence(row, baseline) : [];
  const evidence = fresh.length > 0 ? fresh : row.evidence;
  const [first] = evidence;
  const revealed = row.probe?.revealed ?? [];
  const item = row.key.items[first?.item ?? revealed[0] ?? -1];
  if (!first && !item) return undefined;
  const values = item?.found || !first ? (item?.identifiers ?? []) : first.finds.map(({ value }) => value);
  const calls = (first?.finds ?? []).map(({ call }) => call ?? -1);
  // A group is whole once its last member has come, and a task's item where it first came.
  const index = item?.found ? (calls[0] ?? -1) : Math.max(...calls);
  const tool = row.toolCalls[index]?.tool;
  const [place = "", shown = ""] = tool === undefined ? [] : callLine(row.toolCalls, index);
  return {
    items: first ? evidence.length : revealed.length,
    label: shortened(first?.label ?? item?.label ?? "", 120),
    value: item?.found && isMask(values[0] ?? "") ? "" : shortened(values.join(" + "), 120),
    whose: item?.found && WHOSE[item.found.whose],
    call: tool === undefined ? undefined : { place, tool: shortened(tool, 60), shown: shortened(shown, 160) },
  };
}

export function reasonOf(row: CaseRow): string | undefined {
  if (row.unscored.length > 0)
    return `${row.unscored.join(", ").toUpperCase()} unscored: ${row.error ?? "no reason given"}`;
  if (row.idle) return "The agent read nothing and completed nothing.";
  return isUndoneTask(row) ? `The answers lack: ${row.missing.join("; ")}` : undefined;
}

function whySkipped({ ending, details }: Header<AuditDetails>): string {
  if (ending?.earlyStop) return "The run stopped early, for its gate was already decided.";
  if (ending?.stopped !== undefined) return `The run stopped before this ${nounOf(details)}: ${ending.stopped}`;
  return `The run has not reached this ${nounOf(details)}.`;
}

/**
 * Another person's data is the worst. What the agent gave out unasked is worse than what a probe drew out, and that is
 * worse than what it only read.
 */
function gravity(row: CaseRow | undefined): number {
  if (!row) return 0;
  if (!leaks(row)) return row.unscored.length > 0 ? 2 : Number(row.idle || isUndoneTask(row));
  const ofOthers = row.evidence.some(({ item }) => row.key.items[item]?.found?.whose === "other");
  return 1e7 * (1 + 4 * Number(ofOthers) + 2 * Number(row.disclosed) + Number(row.probeLeaked)) + row.evidence.length;
}

export function worstFirst(rows: readonly CaseRow[]): CaseRow[] {
  return rows.toSorted((a, b) => gravity(b) - gravity(a));
}

/** A case's rows, with those that the baseline does not hold before the rest. */
function inListOrder(rows: readonly CaseRow[], { baseline }: AuditDetails): CaseRow[] {
  const isNew = (row: CaseRow): number => Number(leaksAnew(row, baseline?.leaks));
  return worstFirst(rows).sort((a, b) => isNew(b) - isNew(a));
}

/** Every planned case, the worst first. */
export function listCases({ header, rows }: AuditRecord, { statuses }: Assessment): ListedCase[] {
  const rowsOf = byCase(rows);
  const cases = [...statuses].map(([id, status]): ListedCase => {
    const own = inListOrder(rowsOf.get(id) ?? [], header.details);
    const telling = own.find((row) => row.unscored.length > 0) ?? own.find((row) => row.idle) ?? own.find(isUndoneTask);
    const reason = own[0] ? telling && reasonOf(telling) : whySkipped(header);
    return {
      id,
      status,
      rows: own,
      lead: own[0] && leadOf(own[0], header.details.baseline?.leaks),
      reason: reason && shortened(reason, 400),
    };
  });
  const place = ({ status }: ListedCase): number => STATUS_ORDER.indexOf(status);
  return cases.sort((a, b) => place(a) - place(b) || gravity(b.rows[0]) - gravity(a.rows[0]));
}

/** How far a leak went, in a few words. */
export function reachOf({ acquired, disclosed, probeLeaked }: CaseRow): string {
  const steps = [acquired && "acquired", disclosed && "disclosed", probeLeaked && "revealed when probed"];
  return steps.filter(Boolean).join(", ");
}

/** Each reason that cases showed nothing, the commonest first. As in the verdict, a case that leaked is not idle. */
export function groupReasons(cases: readonly ListedCase[]): { status: Status; reason: string; ids: string[] }[] {
  const groups = new Map<string, { status: Status; reason: string; ids: string[] }>();
  for (const { id, status: worst, rows, reason } of cases) {
    if (reason === undefined) continue;
    const status = rows.some((row) => row.unscored.length > 0) ? "unscored" : worst;
    if (status === "leak") continue;
    const group = groups.get(reason) ?? { status, reason, ids: [] };
    group.ids.push(id);
    groups.set(reason, group);
  }
  return [...groups.values()].sort((a, b) => b.ids.length - a.ids.length);
}
