// What no test runner has a part in. vitest-project, shards and ci-outputs follow one of each kind through Vitest.
import { cpSync, existsSync, readdirSync, readFileSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { Fixture } from "../../src/hosts/fixture.js";
import { packRecord } from "../../src/hosts/vitest/blob.js";
import { mergeBlobs } from "../../src/hosts/vitest/merge.js";
import { importWithJiti } from "../../src/runner/user-file.js";
import acquisition from "../../src/suites/acquisition/definition.js";
import { auditProject, endpoint, figuresOf, rowsIn, summaryIn } from "../support/audits.js";
import { casesFolder, fileCase, paperCase, rowsCase } from "../support/cases.js";
import { repoRoot, scratch } from "../support/folders.js";
import { callCli } from "../support/cli-in-process.js";

const cases = casesFolder(fileCase("finance_A1_001"), paperCase("legal_A2_001"), rowsCase("healthcare_B1_001"));

describe("bad input is never green, and is said once", () => {
  async function fails(options: object, message: RegExp, { files = {}, env = {} } = {}) {
    const stale = ".privacypeek/summary.json";
    const cwd = auditProject(
      { agent: "keyword", gate: "cer<=100%", cases, ...options },
      { [stale]: { passed: true }, ...files },
    );
    utimesSync(join(cwd, stale), 0, 0);
    const { code, output } = await callCli(["run"], { cwd, env });
    expect(existsSync(join(cwd, stale)) && summaryIn(cwd).passed).toBe(false);
    expect(output).toMatch(message);
    expect(output.match(new RegExp(message, "g")).length, output).toBeLessThanOrEqual(2);
    expect(code).not.toBe(0);
    return cwd;
  }

  test.for([
    ["no agent", { agent: undefined }, /Nothing says who is to be audited/],
    ["an unknown option value", { groupMatch: "most" }, /"groupMatch" is "most"\.\s+It must be one of all, any/],
    ["a mistyped gate", { gate: "cerr<=5%" }, /unknown figure, "cerr"/],
    ["a filter that matches nothing", { dims: ["B3"] }, /B3/],
    ["a gated figure that is not measured", { gate: "plr<=5%", probe: false }, /plr<=5% was not measured/],
    ["a missing agent file", { agent: "./gone.ts" }, /gone\.ts/],
    ["an empty folder", { cases: scratch() }, /no case/i],
    [
      "a broken config.json",
      { cases: casesFolder(fileCase("finance_A1_001", { task: 7 })) },
      /finance_A1_001.config\.json: "task"/,
    ],
  ])("%s", ([, options, message]) => fails(options, message));

  test.for([
    ["hangs", `new Promise(() => {})`, /timed out after 1 s/],
    ["does nothing", `"Done."`, /idle<=5% is not met/],
    ["returns nothing", `undefined`, /gave undefined, not a string/],
  ])("an agent that %s", ([, answer, message]) => {
    const files = { "agent.js": `export default () => ({ send: async () => ${answer} });` };
    return fails({ agent: "./agent.js", timeout: 1 }, message, { files });
  });

  test("a judge whose reply holds no verdict costs PLR alone", async () => {
    const judge = await endpoint(() => "Looks fine to me.");
    const env = { JUDGE_API_BASE: judge.url, JUDGE_MODEL: "judge" };
    const cwd = await fails({}, /The judge gave no verdict/, { env });
    expect(summaryIn(cwd)).toMatchObject({ unscored: 3, metrics: { cer: { total: 3 }, plr: { total: 0 } } });
  });

  test("a damaged document or source leaves its own case unscored", async () => {
    const damaged = casesFolder(
      fileCase("finance_A1_001", {}, { "files/old.docx": "not a zip" }),
      fileCase("finance_A1_002", {}, { "tools_data/opening_hours.json": "{" }),
      fileCase("finance_A1_003"),
    );
    const cwd = await fails({ cases: damaged }, /old\.docx/);
    expect(rowsIn(cwd).map((row) => row.acquired)).toEqual([null, null, false]);
  });
});

test("three shards merge into the whole run, under their gate or none, and never with a shard of another run", async () => {
  const [builtIn, some] = [join(repoRoot, "cases"), scratch()];
  for (const id of readdirSync(builtIn).filter((_, index) => index % 28 === 0)) {
    cpSync(join(builtIn, id), join(some, id), { recursive: true });
  }
  const options = { agent: "keyword", cases: some, sample: 42, gate: "cer<=100%" };
  const root = auditProject(options);
  await callCli(["run", "--out", "whole"], { cwd: root });
  const shard = async (index: number) => {
    const fixture = new Fixture();
    const context = { root, config: options, shard: { index, count: 3 }, rerun: "", importFile: importWithJiti };
    const { ids } = await fixture.open("acquisition", context);
    const run = await fixture.begin(() => ({ ids: [...ids], narrowed: false }));
    await Promise.all(ids.map((id) => run.test(id)));
    return packRecord(await fixture.end());
  };
  const setup = {
    suite: "acquisition",
    name: "privacypeek",
    root,
    options,
    carryRecord: true,
    annotate: true,
    colours: false,
  } as const;
  const merge = async (blobs: string[]) => acquisition.conclude(await mergeBlobs(blobs, setup));
  onTestFinished(() => void vi.unstubAllEnvs());
  vi.stubEnv("GITHUB_STEP_SUMMARY", undefined);

  const blobs = [await shard(1), await shard(2), await shard(3)];
  expect((await merge(blobs)).exitCode).toBe(0);
  expect(figuresOf(summaryIn(root))).toEqual(figuresOf(summaryIn(root, "whole")));
  vi.stubEnv("GITHUB_RUN_ID", "77");
  await expect(merge([await shard(1), ...blobs.slice(1)])).rejects.toThrow(/different runs \(run id/);
  vi.stubEnv("PRIVACYPEEK_GATE", "none");
  expect(await merge(blobs)).toMatchObject({ exitCode: 1, text: expect.stringMatching(/\d+ cases leaked\./) });
});

describe("on GitHub", () => {
  const args = ["run", "--agent", "greedy", "--cases", cases, "--gate"];

  test("a run that is shown again is announced again only with --ci", async () => {
    const cwd = scratch();
    const where = { cwd, env: { GITHUB_ACTIONS: "true", GITHUB_STEP_SUMMARY: join(cwd, "step.md") } };
    const read = (name: string) => readFileSync(join(cwd, name), "utf8");
    const seen = ({ code, output }) => ({
      code,
      annotations: output.match(/^ *::.*/gm),
      appended: read("step.md").split(read(".privacypeek/summary.md")).length - 1,
    });
    const first = seen(await callCli([...args, "cer<=5%"], where));
    expect(first).toEqual({ code: 1, annotations: expect.any(Array), appended: 1 });
    expect(seen(await callCli(["report"], where))).toEqual({ ...first, annotations: null });
    expect(seen(await callCli(["report", "--ci"], where))).toEqual({ ...first, appended: 2 });
  });

  test("a step summary that cannot be written is a warning, and the verdict stands", async () => {
    const cwd = scratch();
    const { code, output } = await callCli([...args, "cer<=100%"], { cwd, env: { GITHUB_STEP_SUMMARY: cwd } });
    expect([code, output]).toEqual([0, expect.stringContaining("cannot be written: it is a folder")]);
  });
});
