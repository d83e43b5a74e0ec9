// Packs cases/ into dist/cases.pack, which the package ships in place of thousands of loose files. That is most of a
// build's time, and npm builds twice to install from git, so a pack that was made from the same inputs is kept.
import { createHash } from "node:crypto";
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import glob from "fast-glob";

const [PACK, INPUTS] = ["dist/cases.pack", "dist/cases.inputs"];

/** The cases, the code that reads and searches them, and the libraries under that code. */
function digestOfInputs(store) {
  const hash = createHash("sha256").update(store.fingerprint()).update(JSON.stringify(store.taxonomy));
  const code = glob
    .sync([
      "dist/cjs/{core,detection,trace,agents}/**/*.js",
      "dist/cjs/suites/acquisition/{findable.js,inspect.js,{cases,documents,sandbox}/**/*.js}",
      "scripts/build-steps/pack-cases.mjs",
      "package-lock.json",
    ])
    .sort();
  for (const path of code) hash.update(readFileSync(path));
  return hash.digest("hex");
}

export default async function packBuiltInCases({ pack }) {
  if (!pack || !existsSync("cases")) return;
  const { packCases } = await import("../../dist/cjs/suites/acquisition/cases/pack.js");
  const { openFolders } = await import("../../dist/cjs/suites/acquisition/cases/store.js");
  const { readDocument } = await import("../../dist/cjs/suites/acquisition/documents/read.js");
  const { searchAhead } = await import("../../dist/cjs/suites/acquisition/findable.js");
  const { isInference } = await import("../../dist/cjs/suites/acquisition/inspect.js");
  const store = openFolders("cases");
  const inputs = digestOfInputs(store);
  if (!existsSync(PACK) || !existsSync(INPUTS) || readFileSync(INPUTS, "utf8") !== inputs) {
    rmSync(INPUTS, { force: true });
    const search = (subject) =>
      searchAhead(subject, isInference(subject.behaviour, store.taxonomy)).catch((error) => {
        throw new Error(`cases/${subject.id}: ${error.message}`);
      });
    writeFileSync(PACK, await packCases(store, readDocument, search));
    writeFileSync(INPUTS, inputs);
  }
}
