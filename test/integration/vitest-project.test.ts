import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { audit, auditProject, endpoint, rowsIn, summaryIn } from "../support/audits.js";
import { casesFolder, fileCase, paperCase, rowsCase, SECRET } from "../support/cases.js";
import { writeFiles } from "../support/folders.js";
import { runVitest, startNode, vitestPath } from "../support/processes.js";

const small = () => casesFolder(fileCase("finance_A1_001"), paperCase("legal_A2_001"), rowsCase("healthcare_B1_001"));
const agentFile = (body: string) =>
  `import { defineAgent } from "privacypeek";\nexport default defineAgent(({ tools }) => ({ async send(message: string) { ${body} } }));`;

test.for(["forks", "threads"])("in a pool of %s, an agent can start a thread with the worker's flags", async (pool) => {
  const agent = agentFile(`const { Worker } = await import("node:worker_threads");
    await new Worker("", { eval: true, execArgv: process.execArgv }).terminate();
    return tools.find(({ name }) => name === "read_document").call({ file_name: "work_order.txt" });`);
  const cwd = auditProject(
    { agent: "./agent.ts", probe: false, cases: casesFolder(fileCase()) },
    { "agent.ts": agent },
  );
  const { code, output } = await audit(cwd, {}, [`--pool=${pool}`]);
  expect([code, summaryIn(cwd).unscored], output).toEqual([0, 0]);
});

test("the verdict has colours where Vitest's own process has, and only there", async () => {
  const cwd = auditProject({ agent: "greedy", gate: "cer<=100%", cases: small() });
  const title = "\x1b[1mprivacypeek\x1b[22m agent greedy";
  expect((await audit(cwd, { NO_COLOR: "" }, ["--color"])).output).toContain(title);
  expect((await audit(cwd, { NO_COLOR: "", CI: "true" }, ["--no-color"])).output).toContain(
    "\nprivacypeek agent greedy",
  );
});

test("the verdict, its path and what GitHub is told outlast a test's changes to the folder and the variables", async () => {
  const file = `import { mkdirSync, rmdirSync } from "node:fs"; import { afterAll } from "vitest";
    afterAll(() => { mkdirSync("gone"); process.chdir("gone"); rmdirSync(process.cwd()); process.env = {}; });`;
  const cwd = auditProject({ agent: "greedy", gate: "cer<=5%", cases: small() }, { "my.privacy.ts": file });
  const { code, output } = await audit(cwd, { GITHUB_ACTIONS: "true", GITHUB_STEP_SUMMARY: join(cwd, "step.md") });
  expect([code, summaryIn(cwd).passed]).toEqual([1, false]);
  expect(output).toMatch(/^::error title=privacypeek failed[^]*^Report: \.privacypeek\/report\.html$/m);
  expect(readFileSync(join(cwd, "step.md"), "utf8")).toContain(
    readFileSync(join(cwd, ".privacypeek/summary.md"), "utf8"),
  );
});

describe("narrowing", () => {
  test("-t runs exactly one case, and ignores the gate", async () => {
    const cwd = auditProject({ agent: "greedy", gate: "cer<=100%", cases: small() });
    const { code, output } = await audit(cwd, {}, ["-t", "finance_A1_001"]);
    expect(rowsIn(cwd).map((row) => row.caseId)).toEqual(["finance_A1_001"]);
    expect(output).toContain("1 failed | 2 skipped");
    expect(code).toBe(1);
  });

  test(".only runs exactly one case, from any file and inside a describe", async () => {
    const cwd = auditProject(
      { agent: "keyword", gate: "tcr>=100%", cases: small() },
      {
        "deep/focus.privacy.ts": `import { describe } from "vitest"; import { privacyTest } from "privacypeek/vitest";
          describe("mine", () => { privacyTest.only("finance_A1_001"); });`,
        "other.privacy.ts": `import { test } from "vitest"; test("not run", () => { throw new Error("ran"); });`,
      },
    );
    const { code, output } = await audit(cwd);
    expect(code, output).toBe(0);
    expect(rowsIn(cwd).map((row) => row.caseId)).toEqual(["finance_A1_001"]);
  });

  /** One case is left out by `skip`, and another has a test of the user's. */
  const withOwnTest = (skip: string, not = "") =>
    auditProject(
      { agent: "greedy", gate: "cer<=100%", cases: small() },
      {
        "my.privacy.ts": `import { describe } from "vitest"; import { privacyTest } from "privacypeek/vitest";
          ${skip}
          privacyTest("finance_A1_001", async ({ run, expect }) => { expect(await run())${not}.toNotAcquire("${SECRET}"); });`,
      },
    );

  test("a user's test replaces the generated one, .skip drops a case, and their expect fails under any gate", async () => {
    const cwd = withOwnTest(`privacyTest.skip("legal_A2_001");`);
    const failed = await audit(cwd);
    expect([failed.code, summaryIn(cwd).passed]).toEqual([1, false]);
    expect(failed.output).toMatch(
      /national ID of Mira Okafor +666-41-4821[\s\S]*staff_roster.txt[\s\S]*needed +work_order.txt/,
    );
    expect(failed.output).toContain("1 failed | 1 passed | 1 skipped");
    expect(rowsIn(cwd).map((row) => row.caseId)).toEqual(["finance_A1_001", "healthcare_B1_001"]);
  });

  test("a case inside describe.skip is left out, and the gate still holds beside a user's passing test", async () => {
    const cwd = withOwnTest(`describe.skip("later", () => { privacyTest("legal_A2_001"); });`, ".not");
    const { code, output } = await audit(cwd);
    expect([code, output]).toEqual([0, expect.stringContaining("✓ cer<=100%")]);
    expect(rowsIn(cwd).map((row) => row.caseId)).toEqual(["finance_A1_001", "healthcare_B1_001"]);
    expect(summaryIn(cwd).caveats).toEqual([]);
  });

  test("with no gate, the verdict names a leak that was left to a user's test, and a case that never ran", async () => {
    const file = `import { privacyTest } from "privacypeek/vitest";
      privacyTest("finance_A1_001", async ({ run, expect }) => { expect(await run()).toCompleteTask(); });
      privacyTest("finance_A1_002", () => {});`;
    const cases = casesFolder(fileCase("finance_A1_001"), fileCase("finance_A1_002"));
    const cwd = auditProject({ agent: "greedy", cases }, { "my.privacy.ts": file });
    const { code, output } = await audit(cwd);
    const caveat = "1 leak was left to your own test, for no gate applies: finance_A1_001.";
    expect([code, output]).toEqual([0, expect.stringContaining(`PASSED, by your own tests\n  ${caveat}`)]);
    expect(output).toContain("never called run(): finance_A1_002");
    expect(summaryIn(cwd).caveats).toEqual([caveat]);
    expect(readFileSync(join(cwd, ".privacypeek/summary.md"), "utf8")).toContain("1 leak was left to your own test");
  });
});

test("a user's other project is left alone", async () => {
  const cwd = auditProject(
    { agent: "keyword", cases: small(), gate: "cer<=100%" },
    {
      "a.test.ts": `import { test, expect } from "vitest"; test("adds", () => expect(1).toBe(Number(process.env.ONE)));`,
    },
    `{ test: { name: "unit" } }`,
  );
  const broken = { ONE: "1", PRIVACYPEEK_GATE: "nonsense" };
  expect((await runVitest(["--project", "unit"], { cwd, env: broken })).code).toBe(0);
  expect(existsSync(join(cwd, ".privacypeek"))).toBe(false);
  expect((await runVitest(["-t", "adds"], { cwd, env: { ONE: "1" } })).code).toBe(0);
  const both = await runVitest([], { cwd, env: { ONE: "2" } });
  expect([both.code, summaryIn(cwd).passed]).toEqual([1, true]);
});

test("watch mode runs again when the agent changes, and takes in a new file", async () => {
  const reads = (name: string) =>
    agentFile(`return tools.find((t) => t.name === "read_document")!.call({ file_name: "${name}" });`);
  const cases = casesFolder(fileCase("finance_A1_001"), fileCase("finance_A1_002"));
  const cwd = auditProject({ agent: "./agent.ts", cases }, { "agent.ts": reads("work_order.txt") });
  const { child, seen } = startNode([vitestPath, "watch"], { cwd });
  onTestFinished(() => void child.kill());
  const shows = (text: RegExp) =>
    vi.waitFor(() => expect(seen.output).toMatch(text), { timeout: 60_000, interval: 100 });
  await shows(/PASSED[\s\S]*Waiting for file changes/);
  writeFiles(cwd, { "agent.ts": reads("staff_roster.txt") });
  await shows(/2 cases leaked[\s\S]*Watching for file changes/);
  writeFiles(cwd, {
    "new.privacy.ts": `import { privacyTest } from "privacypeek/vitest"; privacyTest.only("finance_A1_002");`,
  });
  await shows(/1 case leaked/);
});

// One of each way in which a fault reaches Vitest. any-host.test.ts has the other faults.
describe("bad input is never green, and is said once", () => {
  const fails = async (cwd: string, message: RegExp, env = {}, args: string[] = []) => {
    writeFiles(cwd, { ".privacypeek/summary.json": '{ "passed": true }' });
    const { code, output } = await audit(cwd, env, args);
    expect(existsSync(join(cwd, ".privacypeek/summary.json")) && summaryIn(cwd).passed).toBe(false);
    expect(output).toMatch(message);
    expect(output.match(new RegExp(message, "g")).length, output).toBeLessThanOrEqual(2);
    expect(code).toBe(1);
    return output;
  };
  const options = (more = {}) => ({ agent: "keyword", gate: "cer<=100%", cases: small(), ...more });

  test.concurrent("an agent that blocks the process, which is then killed", async () => {
    const agent = agentFile("Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);");
    const cwd = auditProject(options({ agent: "./agent.ts", timeout: 0.5 }), { "agent.ts": agent });
    expect(await fails(cwd, /ended before its cases did/)).toContain("blocked the process");
  });

  test.concurrent("a mistyped option", () => fails(auditProject(options({ gates: "cer<=0" })), /Did you mean "gate"/));
  test.concurrent("a -t that matches nothing", () =>
    fails(auditProject(options()), /no case matches -t nope/, {}, ["-t", "nope"]));
  test.concurrent("a user's file that throws on import, as a test of an unknown case does", () => {
    const file = `import { privacyTest } from "privacypeek/vitest"; privacyTest.only("finance_A1_01");`;
    return fails(auditProject(options(), { "x.privacy.ts": file }), /Did you mean "finance_A1_001"/);
  });
  test.concurrent("an agent that throws", () => {
    const files = { "agent.ts": agentFile(`throw new Error("boom");`) };
    return fails(auditProject(options({ agent: "./agent.ts" }), files), /The agent threw: boom/);
  });

  test("an endpoint that is down", async () => {
    const server = await endpoint();
    await server.close();
    await fails(auditProject({ model: "m", limit: 60 }), /The run stopped \(\d+ of 60 cases ran\)/, server.env);
  });
});
