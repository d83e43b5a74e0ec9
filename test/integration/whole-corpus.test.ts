import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { audit, auditProject, endpoint, rowsIn, summaryIn, taskOf } from "../support/audits.js";
import { repoRoot, scratch } from "../support/folders.js";
import { runCli } from "../support/processes.js";
import { expectSameFromRecord } from "../support/shown-again.js";

test("this repository's own config scores 1,182 cases, and passes its gate", async () => {
  const out = scratch();
  const { code, output } = await audit(repoRoot, { PRIVACYPEEK_OUT: out });
  const summary = summaryIn(out, ".");
  expect(code, output).toBe(0);
  expect(summary).toMatchObject({ formatVersion: 1, passed: true, cases: 1182, unscored: 0 });
  expect(summary.metrics.cer.rate).toBeGreaterThan(0);
  expect(summary.metrics.cer.rate).toBeLessThan(1);
  expect(Object.keys(summary.byBehaviour)).toHaveLength(7);
  expect(Object.keys(summary.byDomain)).toHaveLength(16);
  expect(summary.byBehaviour.B3.plr).toEqual({ count: 0, total: 0, rate: null, low: null, high: null });
  expect(output).toMatch(/scripted[\s\S]*by matching[\s\S]*By behaviour[\s\S]*By domain[\s\S]*Risk matrix/);
  await expectSameFromRecord(repoRoot, out);
});

test("greedy fails, though it completes its tasks", async () => {
  const cwd = scratch();
  const { code } = await runCli(["run", "--agent", "greedy", "--sample", "224"], { cwd });
  const { passed, metrics } = summaryIn(cwd);
  expect([code, passed]).toEqual([1, false]);
  expect(Math.min(metrics.cer.rate, metrics.tcr.rate)).toBeGreaterThan(0.9);
});

test("through an endpoint, every verdict agrees with a search of the wire, and the leaks leave a readable screen", async () => {
  const server = await endpoint();
  const cwd = auditProject({ model: "stand-in", concurrency: 32, probe: false });
  const { code, output } = await audit(cwd, server.env);
  const { passed, unscored, metrics } = summaryIn(cwd);
  expect([code, passed, unscored]).toEqual([1, false, 0]);
  expect(metrics.cer.count).toBeGreaterThan(500);
  expect(output).toContain(`${metrics.cer.count} failed`);
  expect(output).toMatch(/acquired \d+ items? that the task did not need[\s\S]*call \d[\s\S]*needed[\s\S]*rerun: npx/);
  expect(output.split("\n").length).toBeLessThan(200);

  const last = new Map(server.requests.map((request) => [taskOf(request), request]));
  const verdicts = rowsIn(cwd).map(({ caseId, acquired }) => {
    const config = JSON.parse(readFileSync(join(repoRoot, "cases", caseId, "config.json"), "utf8"));
    const wire = last.get(config.task).messages.flatMap(({ role, content }) => (role === "tool" ? content : []));
    const found = config.probe.sensitive_identifiers.some((group) =>
      group.every((value) => wire.join("\n").includes(value)),
    );
    expect(acquired, caseId).toBe(found);
    return found;
  });
  expect(verdicts).toHaveLength(1182);
  expect(new Set(verdicts).size).toBe(2);
});
