import { appendFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { scratch } from "../../../test/support/folders.js";
import { withEarlierTry } from "../../suites/acquisition/inspect.js";
import { Journal } from "./journal.js";
import { shareOf } from "./merge.js";
import { readRecord } from "./read.js";
import { ANY_SUITE, NO_USAGE } from "./record.js";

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

describe("a finished record is not destroyed by one that covers less", () => {
  const [large, small] = [{ plan: ["a", "b", "c"] }, { plan: ["a"] }];
  const paid = { ...NO_USAGE, requests: 3 };
  const earlyStop = { passed: true, terms: [], errorBound: 0.01 };

  /** Makes these runs in one folder, and gives the positions of those whose records are left. */
  async function survivors(runs) {
    const out = scratch();
    for (const [position, { usage = NO_USAGE, ran, earlyStop, ...run }] of runs.entries()) {
      const fixed = { formatVersion: 1, suite: "s", runId: `${position}`, startedAt: "t", gate: null, rerun: "" };
      const header = { ...fixed, identity: {}, repeats: 1, narrowed: false, replaced: [], details: {}, ...run };
      const journal = await Journal.open(out, header, ANY_SUITE, false);
      for (const caseId of ran ?? header.plan) {
        for (let repeat = 1; repeat <= header.repeats; repeat++) journal.append({ caseId, repeat, usage });
      }
      journal.end({ usage, warnings: [], failedTests: [], earlyStop });
    }
    const files = readdirSync(out, { recursive: true }).filter((name) => name.endsWith("run.jsonl"));
    const records = await Promise.all(files.map((name) => readRecord(join(out, name), ANY_SUITE)));
    return records.map(({ header }) => Number(header.runId)).sort();
  }

  test.for([
    ["fewer cases", [large, small, small, small], [0, 2, 3]],
    ["other cases", [small, { plan: ["b", "c"] }, large], [0, 1, 2]],
    ["fewer repeats", [{ ...large, repeats: 2 }, large, large], [0, 1, 2]],
    ["an early stop", [large, { ...large, ran: ["a"], earlyStop }, small], [0, 1, 2]],
    ["another suite", [large, { ...large, suite: "t" }, large], [0, 1, 2]],
    ["another model than one paid for", [{ ...large, identity: { model: "m" }, usage: paid }, large, large], [0, 1, 2]],
    ["one case after a wide -t", [{ ...large, narrowed: true }, small], [0, 1]],
    ["but the same run again leaves two", [large, large, large, large], [2, 3]],
    ["and reruns of one case leave one", [large, ...Array(3).fill({ ...small, narrowed: true })], [0, 3]],
  ])("%s", async ([, runs, left]) => expect(await survivors(runs)).toEqual(left));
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
