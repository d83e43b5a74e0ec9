import { fromRanges, toRanges, type KnownLeaks } from "../records/baseline.js";
import { byCase } from "../records/record.js";
import type { Scores } from "./record.js";

/**
 * The baseline after a run. An entry is replaced only by what the run measured: a case that did not run, and a figure
 * that is unscored or was not measured, keep theirs. With `keep`, nothing is removed.
 */
export function updatedBaseline(before: KnownLeaks, rows: readonly Scores[], keep: boolean): KnownLeaks {
  const leaks = new Map(Object.entries(before));
  for (const [id, repeats] of byCase(rows)) {
    const old = leaks.get(id) ?? {};
    const sawAll = !keep && repeats.every((row) => row.acquired !== null && row.completed !== null);
    const probed = !keep && repeats.every((row) => row.probeLeaked !== null);
    const items = repeats.flatMap((row) => row.evidence.map(({ item }) => item));
    const acquired = toRanges([...items, ...(sawAll ? [] : fromRanges(old.acquired))]);
    const revealed = repeats.some((row) => row.probeLeaked) || (!probed && old.revealed) || undefined;
    if (acquired !== undefined || revealed) leaks.set(id, { acquired, revealed });
    else leaks.delete(id);
  }
  return Object.fromEntries(leaks);
}
