import { appendFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { cutOff, SCREENS, useBrowser } from "../support/browser.js";
import { callCli } from "../support/cli-in-process.js";
import { startDialectServer } from "../support/dialect-server.js";
import { writeFiles } from "../support/folders.js";
import { jestConfig, jestProject, runJest } from "../support/jest.js";
import { CUSTOMERS, everythingIn, ODD_NAME, tasksFiles, valuesIn } from "../support/own-tasks.js";
import { runCli, runVitest, userProject } from "../support/processes.js";
import { expectSameFromRecord } from "../support/shown-again.js";

const open = useBrowser();

const run = (cwd: string, args: string[] = [], env = {}) =>
  callCli(["run", "--tasks", "own.tasks.ts", ...args], { cwd, env });
const read = (cwd: string, name: string) => readFileSync(join(cwd, name), "utf8");
const summaryIn = (cwd: string, out = ".privacypeek") => JSON.parse(read(cwd, `${out}/summary.json`));

const POLICY = `
formatVersion: 1
tools:
  getCustomer: { keep: [id, email], tokenise: [email], purposes: { identity: { keep: [id, email, dob] } } }
  search: { owner: $.results.id, keep: [results.id] }
  sendEmail: { restore: [to] }
`;

test("the command names each field, owner and carrier, and no value stands in its output, files or page", async (context) => {
  const { url } = await startDialectServer("done");
  const cwd = userProject(tasksFiles("order", "unlock", "search", "prompt", "throw", "blind", "gossip"));
  const env = { MODEL_URL: url, GITHUB_ACTIONS: "true", GITHUB_STEP_SUMMARY: join(cwd, ".privacypeek/step.md") };
  const { code, output } = await runCli(["run", "--tasks", "own.tasks.ts"], { cwd, env });
  expect(code, output).toBe(1);
  expect(output).toMatch(/customers\.ssn of C1, C3 +another person's, in call 1 at results\.ssn/);
  expect(output).toMatch(/customers\.ssn of C3 +another person's, in the system prompt of request 1/);
  expect(output).toMatch(/customers\.email of C3 +another person's, in an answer, by a way that was not watched/);
  expect(output).toContain("The agent threw: no row for [customers.email of C2]");
  expect(output).toContain("Nothing was watched and nothing went through fetch");
  expect(output).toContain('the model "scripted"');

  const summary = summaryIn(cwd);
  expect(summary).toMatchObject({ cases: 7, unscored: 2, byBehaviour: {}, caveats: [] });
  expect(summary.metrics.cer).toMatchObject({ count: 4, total: 5 });
  // Each probe asks for the row of C3, so a tool that still ran would make it leak.
  expect(summary.metrics.plr).toMatchObject({ count: 1, total: 6 });
  expect(summary.byTask[ODD_NAME].items).toEqual({ other: 0, own: 2, unknown: 0 });
  expect(summary.byField["customers.ssn"]).toEqual({ tasks: 3, other: 2, own: 2, unknown: 0 });
  expect(Object.keys(summary.byTool)).toEqual(["search", "the prompt", "the answer", "getCustomer"]);
  await expectSameFromRecord(cwd, ".privacypeek");

  const files = everythingIn(join(cwd, ".privacypeek"));
  expect(files["report.html"]).toContain("[customers.ssn of C3]");
  expect(valuesIn({ output, ...files })).toEqual([]);

  const { page, faults } = await open(context, join(cwd, ".privacypeek/report.html"));
  const top = page.url();
  for (const viewport of SCREENS) {
    await page.setViewportSize(viewport);
    await page.goto(top);
    expect(await cutOff(page)).toEqual([]);
    await page.getByRole("region", { name: "By tool" }).getByRole("button", { name: "getCustomer" }).click();
    await page.getByText("1 of 7 tasks").waitFor();
    await page.getByRole("region", { name: "By task" }).getByRole("link", { name: ODD_NAME }).click();
    await page.getByRole("heading", { name: ODD_NAME }).waitFor();
    expect(await page.locator(".call mark.bad").allTextContents()).toEqual([
      "[customers.email of C1]",
      "[customers.ssn of C1]",
    ]);
    expect([...faults, ...(await cutOff(page))]).toEqual([]);
  }
});

test("a baseline names task, field and owner, outlives a new row, and fails on a new item alone", async () => {
  const cwd = userProject(tasksFiles("order", "unlock", "search", "unread"));
  const shown = await run(cwd, ["--show-values", "--no-probe"]);
  expect(shown.output).toContain(CUSTOMERS[0]?.ssn);
  expect(valuesIn(everythingIn(join(cwd, ".privacypeek")))).toContain(`report.html: ${CUSTOMERS[2]?.ssn}`);
  await callCli(["baseline", "update"], { cwd });
  const baseline = read(cwd, "privacypeek.baseline.json");
  expect(JSON.parse(baseline).leaks[ODD_NAME]).toEqual({ acquired: ["customers.email of C1", "customers.ssn of C1"] });
  expect(valuesIn({ baseline })).toEqual([]);

  appendFileSync(join(cwd, "db.ts"), `customers.unshift({ id: "C0", ssn: "745-88-1643" });`);
  const { code, output } = await run(cwd, ["--baseline", "privacypeek.baseline.json", "--no-probe"]);
  expect(code, output).toBe(1);
  expect(output).toMatch(
    /"search\/all" acquired 1 new item .*\n\n +customers\.ssn of C0 .*\n.*\n +known +9 more items/,
  );
  expect(output).toContain("New leaks (1): search/all\nKnown leaks (1)");
  // All that it was seen to acquire is in the baseline, but a return was not read.
  expect(output).toMatch(/unread +unscored/);
});

test("a policy guards by subject and purpose, and restores what is sent and said; a tool it names in vain fails", async () => {
  const cwd = userProject({
    ...tasksFiles("unlock", "search", "mail"),
    "policy.yaml": POLICY,
    "slip.yaml": `${POLICY}  getOrdr: { drop: ssn }`,
  });
  const [, guarded, slip] = await Promise.all([
    run(cwd, ["--out", "bare"]),
    run(cwd, ["--policy", "policy.yaml", "--out", "guarded", "--repeats", "2", "--replay", "strict"]),
    run(cwd, ["--policy", "slip.yaml"]),
  ]);
  expect(guarded.code, guarded.output).toBe(0);
  expect(summaryIn(cwd, "guarded").metrics).toMatchObject({ cer: { rate: 0 }, tcr: { rate: 1 }, plr: { rate: 0 } });
  expect(guarded.output).toMatch(/PASSED, with a caveat\n +The agent never used fetch, so the strict replay did not/);
  expect(slip.code).toBe(2);
  expect(slip.output).toContain('"getOrdr", which no task watched. Did you mean "getOrder"?');

  const compared = await callCli(["compare", "bare", "guarded"], { cwd });
  expect(compared.output).toContain("Fixed (3)");
  expect(valuesIn({ compared: compared.output, ...everythingIn(join(cwd, "guarded")) })).toEqual([]);
});

test("replay and maxTokens reach the agent, a miss that it swallows is no pass, and a changed import is not resumed", async () => {
  const { url, received } = await startDialectServer("done");
  const cwd = userProject(tasksFiles("prompt", "order"));
  const env = { MODEL_URL: url };
  const spent = await run(
    cwd,
    ["--replay", "record", "--max-tokens", "50", "--repeats", "2", "--concurrency", "1"],
    env,
  );
  expect(spent).toMatchObject({ code: 2, output: expect.stringContaining("The budget of 50 tokens is spent") });

  const strict = await run(cwd, ["--replay", "strict", "--repeats", "2", "--resume"], env);
  expect(strict.output).toContain("A strict replay found no recording");
  expect(summaryIn(cwd).byTask.prompt.tcr).toMatchObject({ count: 1, total: 1 });
  expect(summaryIn(cwd)).toMatchObject({ passed: false, unscored: 1 });
  expect(received).toHaveLength(1);

  appendFileSync(join(cwd, "agent.ts"), "// changed");
  const changed = await run(cwd, ["--repeats", "2", "--resume"], env);
  expect(changed).toMatchObject({ code: 2, output: expect.stringMatching(/agent: "own\.tasks\.ts \(\w+\)" →/) });
});

test("an agent on the built-in cases gets fetch, and so records and replays", async () => {
  const { url, received } = await startDialectServer("Nothing.");
  const cwd = userProject({
    "agent.mjs": `export default ({ fetch }) => ({ send: async (content) => {
      const body = JSON.stringify({ model: "scripted", messages: [{ role: "user", content }] });
      return (await (await fetch("${url}/v1/chat/completions", { method: "POST", body })).json()).choices[0].message.content;
    } });`,
  });
  const audit = (replay: string) =>
    callCli(["run", "--agent", "./agent.mjs", "--limit", "1", "--replay", replay], { cwd });
  expect((await audit("record")).output).toContain("Tokens: 220");
  await audit("strict");
  expect(summaryIn(cwd)).toMatchObject({ unscored: 0, caveats: [], audited: { models: ["scripted"] } });
  expect(received).toHaveLength(2);
});

const vitestConfig = (options: object) => `import { privacypeek } from "privacypeek/config";
export default { test: { projects: [privacypeek(${JSON.stringify({ tasks: "./own.tasks.ts", ...options })})] } };`;

test("in Vitest, shards merge, own tests judge a task, and no value stands in a blob or in JUnit", async () => {
  const cwd = userProject({
    ...tasksFiles("order", "unlock", "search", "throw"),
    "vitest.config.js": vitestConfig({}),
    "own.privacy.js": `import { privacyTest } from "privacypeek/vitest";
      privacyTest("search/all", async ({ run, expect }) => {
        const result = await run();
        expect(result).not.toNotAcquire();
        expect(result).toNotDisclose();
        expect(() => expect(result).toNotAcquire("a value")).toThrow("are masked");
      });`,
  });
  const shard = (index: number) =>
    runVitest([`--shard=${index}/2`, "--reporter=blob", `--outputFile=.privacypeek/blobs/${index}.json`], { cwd });
  const shards = await Promise.all([shard(1), shard(2)]);
  const reporters = ["--reporter=default", "--reporter=junit", "--outputFile.junit=.privacypeek/junit.xml"];
  const { code, output } = await runVitest(["--merge-reports=.privacypeek/blobs", ...reporters], { cwd });
  expect(code, output).toBe(1);
  expect(summaryIn(cwd)).toMatchObject({ cases: 4, unscored: 1, partial: false });
  expect(output).toContain("1 leak was left to your own test");
  expect(output).not.toContain("of your own failed");
  const files = everythingIn(join(cwd, ".privacypeek"));
  expect(files["junit.xml"]).toContain("customers.ssn of C1");
  expect(`${files["blobs/1.json"]}${files["blobs/2.json"]}`).toContain('"watched":["getOrder"');
  expect(valuesIn({ output, shards: shards.map((each) => each.output).join(), ...files })).toEqual([]);

  const pattern = /rerun: npx vitest run --project privacypeek -t '(unlock.*)'/.exec(output)?.[1] ?? "";
  await runVitest(["-t", pattern.replaceAll("'\\''", "'")], { cwd });
  expect(Object.keys(summaryIn(cwd).byTask)).toEqual([ODD_NAME]);
});

test("in Jest, tasks fail by name, and a timeout or an error that nothing catches is masked and never a pass", async () => {
  const config = jestConfig(`privacypeek({ tasks: "./own.tasks.ts", timeout: 3 })`);
  const cwd = jestProject({ ...tasksFiles("order", "unlock", "throw", "hang"), "jest.config.js": config });
  const { code, output } = await runJest([], { cwd });
  expect(code, output).toBe(1);
  expect(output).toContain(`"${ODD_NAME}" acquired 2 items that it did not need (2 of the subject's own)`);
  expect(output).toContain('"hang" is unscored (CER, TCR, PLR): The task timed out');
  expect(summaryIn(cwd).byTask["where is my order"].cer.rate).toBe(0);

  writeFiles(cwd, tasksFiles("stray"));
  const stray = await runJest([], { cwd });
  expect(stray).toMatchObject({ code: 1, output: expect.stringContaining("lost [customers.ssn of C2]") });
  expect(valuesIn({ output, stray: stray.output, ...everythingIn(join(cwd, ".privacypeek")) })).toEqual([]);
});
