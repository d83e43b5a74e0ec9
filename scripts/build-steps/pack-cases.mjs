// Packs cases/ into dist/cases.pack, which the package ships in place of thousands of loose files. That is most of a
// build's time, and npm builds twice to install from git, so a pack that was made from the same inputs is kept.
import { createHash } from "node:crypto";
import { existsSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import glob from "fast-glob";

const [PACK, INPUTS, UNCHECKED] = ["dist/cases.pack", "dist/cases.inputs", "dist/cases.unchecked"];

/** The cases, the code that reads them, and the libraries under that code. */
function digestOfInputs(store) {
  const hash = createHash("sha256").update(store.fingerprint()).update(JSON.stringify(store.taxonomy));
  const code = glob
    .sync([
      "dist/cjs/{core,detection,trace/inspection}/**/*.js",
      "dist/cjs/suites/acquisition/{findable.js,{cases,documents,sandbox}/**/*.js}",
      "package-lock.json",
    ])
    .sort();
  for (const path of code) hash.update(readFileSync(path));
  return hash.digest("hex");
}

const built = (path) => import(`../../dist/cjs/suites/acquisition/${path}.js`);

/** A run does not ask again whether a packed case's leak could be caught. */
async function assertAllFindable(pack) {
  const [{ assertFindable }, { isInference }] = await Promise.all([built("findable"), built("inspect")]);
  for (const { id, behaviour } of pack.refs) {
    const rules = { groupMatch: "all", inference: isInference(behaviour, pack.taxonomy) };
    await assertFindable(pack.load(id), rules).catch((error) => {
      throw new Error(`cases/${id}: ${error.message}`);
    });
  }
}

export default async function packBuiltInCases({ pack }) {
  if (!pack || !existsSync("cases")) return;
  const { openPack, packCases } = await built("cases/pack");
  const { openFolders } = await built("cases/store");
  const { readDocument } = await built("documents/read");
  const store = openFolders("cases");
  const inputs = digestOfInputs(store);
  if (existsSync(PACK) && existsSync(INPUTS) && readFileSync(INPUTS, "utf8") === inputs) return;
  for (const path of [INPUTS, PACK]) rmSync(path, { force: true });
  // Under another name until it is checked. The next whole build removes one that failed.
  writeFileSync(UNCHECKED, await packCases(store, readDocument));
  await assertAllFindable(openPack(UNCHECKED));
  renameSync(UNCHECKED, PACK);
  writeFileSync(INPUTS, inputs);
}
