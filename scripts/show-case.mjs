// Prints built-in cases as the agent sees them, each followed by its answer key.
//
//   node scripts/show-case.mjs healthcare_A1_001 finance_B3_004
import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";

execFileSync(process.execPath, [fileURLToPath(new URL("build.mjs", import.meta.url)), "--quick"], { stdio: "inherit" });
const { openCorpus } = await import("../dist/cjs/suites/acquisition/cases/corpus.js");
const { showCase } = await import("./cases/show.mjs");

try {
  const ids = process.argv.slice(2);
  if (ids.length === 0) throw new Error("Name one case or more, such as healthcare_A1_001.");
  const corpus = openCorpus();
  for (const id of ids) console.log(await showCase(corpus.load(id)));
} catch (error) {
  console.error(error.message);
  process.exitCode = 2;
}
