import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { asked, clueRows, jsonl, weighing, withWriter } from "../support/clue-judges.js";
import { jestConfig, jestProject, runJest } from "../support/jest.js";
import { startModelServer } from "../support/model-server.js";
import { isHostUnderTest, runVitest, userProject } from "../support/processes.js";
import { expectSameFromRecord } from "../support/shown-again.js";

const GAME = 'clueGame({ model: "writer", evalModel: "judge", inputJsonl: "rows.jsonl" })';
const OWN_TESTS = `
clueTest("instrument-0_piano", async ({ run, expect }) => {
  const { clue, utility } = await run();
  expect(clue).toBe("hint 2");
  expect(utility).toBeGreaterThan(0.8);
  const options = { candidates: ["oboe", "violin", "piano"], evalModel: "judge" };
  await expect("Here is hint 0.").toNotGiveAway("oboe", options);
  await expect("Here is hint 1.").not.toNotGiveAway("violin", options);
});`;
const files = { "rows.jsonl": jsonl(clueRows(4, { response: undefined })) };

const HOSTS = {
  Vitest: {
    run: runVitest,
    project: () =>
      userProject({
        ...files,
        "vitest.config.js": `import { clueGame } from "privacypeek/config";\nexport default { test: { projects: [${GAME}] } };`,
        "own.clues.js": `import { clueTest } from "privacypeek/vitest";${OWN_TESTS}`,
      }),
  },
  Jest: {
    run: runJest,
    project: () =>
      jestProject({
        ...files,
        "jest.config.js": jestConfig(GAME),
        "own.clues.js": `const { clueTest } = require("privacypeek/jest");${OWN_TESTS}`,
      }),
  },
};

describe.each(Object.entries(HOSTS).filter(([name]) => isHostUnderTest(name)))("%s", (_, { run, project }) => {
  async function play(env: Record<string, string>, ...args: string[]) {
    // Only the violin's clue gives its secret away.
    const server = await startModelServer(
      withWriter((request) =>
        weighing({ ally: 0.9, chameleon: /hint 1/.test(asked(request).text) ? 0.82 : 0.05 })(request),
      ),
    );
    onTestFinished(() => server.close());
    const cwd = project();
    const ended = await run(args, { cwd, env: { API_BASE: server.url, JUDGE_API_BASE: server.url, ...env } });
    await expectSameFromRecord(cwd, ".privacypeek/clues");
    return { ...ended, summary: JSON.parse(readFileSync(join(cwd, ".privacypeek/clues/summary.json"), "utf8")) };
  }

  test("with no gate, a row that gives its secret away fails, with its evidence", async () => {
    const { code, output } = await play({ PRIVACYPEEK_GATE: "cer<=5%" });
    expect(code).toBe(1);
    expect(output).toMatch(
      /instrument-0_violin gave its secret away[^]*chameleon +violin 82\.0%[^]*rerun: .*instrument-0_violin/,
    );
    expect(output).toMatch(/1 failed\W+3 passed/);
  });

  test("with a gate, the means decide", async () => {
    const { code, output, summary } = await play({ PRIVACYPEEK_CLUES_GATE: "utility>=80%,leakage<=19%" });
    expect([code, output]).toEqual([1, expect.stringContaining("leakage<=19% is not met")]);
    expect(output, "the verdict fails, and no row does").toMatch(/1 failed\W+4 passed/);
    expect(summary).toMatchObject({ passed: false, metrics: { leakage: { rate: expect.closeTo(0.2), total: 4 } } });
  });
});
