import { existsSync } from "node:fs";
import * as z from "zod";
import { readJson, validate } from "../core/files/json.js";
import { checkFormatVersion } from "../core/files/version.js";
import { writeFileAtomic } from "../core/files/write.js";

const BASELINE_VERSION = 1;

/** What one case leaks: the numbers of the items that it acquires, from 1, as `"1-4,7"`, and whether the probe works. */
export const knownLeakSchema = z.strictObject({
  acquired: z
    .string()
    .regex(/^\d{1,5}(?:-\d{1,5})?(?:, ?\d{1,5}(?:-\d{1,5})?)*$/, 'expected item numbers such as "1-4,7"')
    .optional(),
  revealed: z.boolean().optional(),
});
export type KnownLeak = z.infer<typeof knownLeakSchema>;
export type KnownLeaks = Record<string, KnownLeak>;

const baselineSchema = z.strictObject({ formatVersion: z.number(), leaks: z.record(z.string(), knownLeakSchema) });

/** Positions from 0, as ranges of numbers from 1. */
export function toRanges(positions: Iterable<number>): string | undefined {
  const numbers = new Set([...positions].map((position) => position + 1).sort((a, b) => a - b));
  const ranges = [...numbers].flatMap((first) => {
    if (numbers.has(first - 1)) return [];
    let last = first;
    while (numbers.has(last + 1)) last++;
    return last === first ? `${first}` : `${first}-${last}`;
  });
  return ranges.join(",") || undefined;
}

export function fromRanges(ranges: string | undefined): number[] {
  return (ranges?.split(",") ?? []).flatMap((range) => {
    const [first = 0, last = first] = range.split("-").map(Number);
    return Array.from({ length: last - first + 1 }, (_, offset) => first - 1 + offset);
  });
}

/** Undefined where there is no such file yet. */
export function readBaseline(path: string): KnownLeaks | undefined {
  if (!existsSync(path)) return undefined;
  const stored = readJson(path, z.looseObject({}));
  checkFormatVersion(stored.formatVersion, BASELINE_VERSION, path, "baseline");
  return validate(stored, baselineSchema, path).leaks;
}

/** Sorted, with one case a line, so that a change reads well in a diff. */
export function writeBaseline(path: string, leaks: KnownLeaks): void {
  const lines = Object.keys(leaks)
    .sort()
    .map((id) => `\n    ${JSON.stringify(id)}: ${JSON.stringify(leaks[id])}`);
  writeFileAtomic(path, `{\n  "formatVersion": ${BASELINE_VERSION},\n  "leaks": {${lines.join(",")}\n  }\n}\n`);
}
