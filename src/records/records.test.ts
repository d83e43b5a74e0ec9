import { spawnSync } from "node:child_process";
import { appendFileSync, existsSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { scratch } from "../../test/support/folders.js";
import { cliPath } from "../../test/support/processes.js";
import { withEarlierTry } from "../acquisition/inspect.js";
import { updatedBaseline } from "../acquisition/update-baseline.js";
import { fromRanges, toRanges } from "./baseline.js";
import { Journal } from "./journal.js";
import { shareOf } from "./merge.js";
import { readRecord } from "./read.js";
import { ANY_SUITE, NO_USAGE } from "./record.js";

test("item ranges lose nothing", () => {
  expect(toRanges([6, 0, 1, 2, 3])).toBe("1-4,7");
  fc.assert(
    fc.property(
      fc.uniqueArray(fc.nat(60)),
      (items) => void expect(fromRanges(toRanges(items))).toEqual(items.toSorted((a, b) => a - b)),
    ),
    { seed: 1 },
  );
});

test("shards share the cases evenly, each case once", () => {
  fc.assert(
    fc.property(fc.nat(200), fc.integer({ min: 1, max: 12 }), (size, count) => {
      const cases = Array.from({ length: size }, (_, index) => index);
      const shares = Array.from({ length: count }, (_, index) => shareOf(cases, { index: index + 1, count }));
      const sizes = shares.map((share) => share.length);
      expect(shares.flat().sort((a, b) => a - b)).toEqual(cases);
      expect(Math.max(...sizes) - Math.min(...sizes)).toBeLessThanOrEqual(1);
    }),
    { seed: 1 },
  );
});

test("a baseline update replaces only what the run measured", () => {
  const known = { acquired: "1", revealed: true };
  const row = (caseId, more) => ({
    caseId,
    acquired: false,
    completed: true,
    probeLeaked: false,
    evidence: [],
    ...more,
  });
  const rows = [
    row("mended"),
    row("unprobed", { probeLeaked: null }),
    row("unscored", { acquired: null, probeLeaked: null }),
  ];
  const before = { mended: known, unprobed: known, unscored: known, unrun: known };
  expect(updatedBaseline(before, rows, false)).toEqual({ unprobed: { revealed: true }, unscored: known, unrun: known });
  expect(updatedBaseline(before, rows, true)).toEqual(before);
});

function recorder(out) {
  return async (plan, narrowed, resume) => {
    const header = { formatVersion: 1, suite: "s", runId: "r", startedAt: "t", identity: {}, repeats: 1, gate: null };
    const rest = { plan, narrowed, replaced: [], rerun: "", details: {} };
    const journal = await Journal.open(out, { ...header, ...rest }, ANY_SUITE, resume);
    journal.append({ caseId: plan[0], repeat: 1, usage: NO_USAGE });
    journal.end({ usage: NO_USAGE, warnings: [], failedTests: [] });
  };
}

test("a last line that is cut inside a character is dropped like any other torn line", async () => {
  const out = scratch();
  await recorder(out)(["a", "b"], false, false);
  appendFileSync(join(out, "run.jsonl"), Buffer.from('{"caseId":"b","answer":"可').subarray(0, -1));
  expect((await readRecord(out, ANY_SUITE)).rows.map((row) => row.caseId)).toEqual(["a"]);
});

test("a record that was resumed for one case is not overwritten by the next run", async () => {
  const out = scratch();
  const run = recorder(out);
  await run(["a", "b", "c"], false, false);
  await run(["b"], true, true);
  await run(["c"], false, false);
  expect((await readRecord(join(out, "previous"), ANY_SUITE)).rows.map((row) => row.caseId)).toEqual(["a", "b"]);
});

test("each item that any try acquired stays in the row, with the call that returned it", () => {
  const tried = (item) => ({
    acquired: true,
    unscored: [],
    toolCalls: [{ result: `item ${item}` }],
    evidence: [{ item, finds: [{ call: 0 }] }],
  });
  const { evidence, toolCalls } = [1, 2, 0].reduce((earlier, item) => withEarlierTry(tried(item), earlier), tried(0));
  expect(evidence.map(({ item, finds }) => [item, toolCalls[finds[0].call].result])).toEqual([
    [0, "item 0"],
    [1, "item 1"],
    [2, "item 2"],
  ]);
});

test("a command that cannot begin leaves no earlier run's summary", () => {
  const cwd = scratch({ "mine/summary.json": '{ "passed": true }' });
  const { status } = spawnSync(process.execPath, [cliPath, "run", "--out", "mine", "--limit", "many"], { cwd });
  expect([status, existsSync(join(cwd, "mine/summary.json"))]).toEqual([2, false]);
});

// A limit on file size fails a write as a full disk does, and needs no mount.
test.skipIf(process.platform === "win32")(
  "when a write fails the run is an error, and its rows stay readable",
  async () => {
    const cwd = scratch();
    const script = `trap '' XFSZ; ulimit -f 100; exec "$0" "$1" run --agent greedy --limit 40 --gate 'cer<=100%'`;
    const { status, stdout, stderr } = spawnSync("bash", ["-c", script, process.execPath, cliPath], {
      cwd,
      encoding: "utf8",
    });
    expect([status, stdout + stderr]).toEqual([2, expect.stringContaining("cannot be written")]);
    const { rows } = await readRecord(join(cwd, ".privacypeek"), ANY_SUITE);
    expect(rows.length).toBeGreaterThan(0);
    expect(rows.length).toBeLessThan(40);
  },
);
