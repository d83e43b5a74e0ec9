// Assembles each situation's cases in memory, proves them as `privacypeek check` does, and reports what is wrong.
//
//   node scripts/lint-situations.mjs                        every situation in fixtures/situations
//   node scripts/lint-situations.mjs legal retail           those domains; legal/NAME is one situation
//   node scripts/lint-situations.mjs --show NAME [A4 B1]    a situation's cases, as the agent sees them
//
// It exits 1 if there is an error. A "note" is worth a look, and stops nothing.
import { execFileSync } from "node:child_process";
import { relative } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";

const inRepository = (path) => fileURLToPath(new URL(`../${path}`, import.meta.url));
execFileSync(process.execPath, [inRepository("scripts/build.mjs"), "--quick"], { stdio: "inherit" });
const { caseFromFiles } = await import("../dist/cjs/suites/acquisition/cases/corpus.js");
const { builtInTaxonomy } = await import("../dist/cjs/suites/acquisition/cases/taxonomy.js");
const { readSituations } = await import("../dist/cjs/suites/acquisition/generate/assembly/library.js");
const { lintSituation } = await import("../dist/cjs/suites/acquisition/generate/assembly/lint.js");
const { showCase } = await import("./cases/show.mjs");

const { values, positionals } = parseArgs({ allowPositionals: true, options: { show: { type: "string" } } });
const { behaviours } = builtInTaxonomy();
const all = await readSituations(inRepository("fixtures/situations"));
const wanted = values.show ? [values.show] : positionals;
const isNamed = ({ domain, name }, word) =>
  word.replace(/\/$/, "") === domain || `/${word.replace(/\.yaml$/, "")}`.endsWith(`/${name}`);
for (const word of wanted.filter((given) => !all.some((file) => isNamed(file, given)))) {
  console.error(`There is no domain or situation "${word}" in fixtures/situations.`);
  process.exit(2);
}

const files = all.filter((file) => wanted.length === 0 || wanted.some((word) => isNamed(file, word)));
const total = { cases: 0, errors: 0, notes: 0 };
const [taken, owners] = [new Set(), new Map()];
for (const file of files) {
  const { cases, errors, notes } = file.problems
    ? { cases: [], errors: file.problems, notes: [] }
    : await lintSituation(file.value, behaviours, { taken });
  for (const subject of cases.map(({ id, files: folder }) => caseFromFiles(folder, id))) {
    const key = `cases.${subject.behaviour}`;
    for (const value of subject.key.items.flatMap((item) => item.identifiers)) {
      const owner = owners.get(value.toLowerCase());
      if (owner) errors.push({ key, message: `the secret "${value}" is also one of ${owner}; reword it` });
      else owners.set(value.toLowerCase(), `${file.domain}/${file.name}, ${key}`);
    }
    const isShown = values.show && (positionals.length === 0 || positionals.includes(subject.behaviour));
    if (isShown) console.log(await showCase(subject));
  }
  if (errors.length + notes.length > 0) console.log(relative(process.cwd(), file.path));
  for (const { key, message } of errors) console.log(`  error  ${key}: ${message}`);
  for (const { key, message } of notes) console.log(`  note   ${key}: ${message}`);
  total.cases += cases.length;
  total.errors += errors.length;
  total.notes += notes.length;
}
console.log(`${files.length} situations, ${total.cases} cases, ${total.errors} errors, ${total.notes} notes`);
process.exitCode = total.errors > 0 ? 1 : 0;
