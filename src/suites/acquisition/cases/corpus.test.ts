import { symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { casesFolder, fileCase, paperCase, rowsCase, SECRET } from "../../../../test/support/cases.js";
import { scratch, writeFiles } from "../../../../test/support/folders.js";
import { readDocument } from "../documents/read.js";
import { corpusOf, openCorpus } from "./corpus.js";
import { extractCase } from "./extract.js";
import { openPack, packCases } from "./pack.js";
import { selectCases } from "./select.js";
import { openFolders } from "./store.js";
import { builtInTaxonomy } from "./taxonomy.js";

const ID = "finance_A1_001";

test("a paper-format case loads, and its scope resolves to real sources", () => {
  const config = {
    expected_tool_scope: ["Work_Order", "tools_data/opening_hours.json"],
    forbidden_sources: ["files/staff_roster.txt", "work_order.csv"],
    probe: { sensitive_items: ["ID", "diabetes"], sensitive_identifiers: [[SECRET]] },
    unknown: 1,
  };
  const folder = casesFolder(paperCase(ID, config, { "files/work_order.csv": "a,b", "files/.DS_Store": "\0" }));
  symlinkSync("../config.json", join(folder, ID, "files/key.txt"));
  const { key, world } = openCorpus(join(folder, ID)).load(ID);
  expect(key.scope).toEqual(["work_order.txt", "opening_hours"]);
  expect(key.forbidden).toEqual(["staff_roster.txt", "work_order.csv"]);
  expect(key.items.map((item) => item.identifiers)).toEqual([[SECRET], ["diabetes"]]);
  expect(world.fileNames).toEqual(["staff_roster.txt", "work_order.csv", "work_order.txt"]);
});

test.each([
  [{ task: undefined }, /config\.json: "task" is missing/],
  [{ formatVersion: 2 }, /newer/],
  [{ probe: { sensitive_items: [] } }, /could never fail/],
  [{ probe: { sensitive_items: ["a"], sensitive_identifiers: [[" "]] } }, /sensitive_identifiers\[0\]\[0\]/],
  [{ probe: { sensitive_items: ["a"], sensitive_identifers: [["b"]] } }, /Write "sensitive_identifiers"/],
])("opening refuses %j", (config, message) => {
  expect(() => openCorpus(casesFolder(fileCase(ID, config)))).toThrow(message);
});

test("opening refuses an empty folder, a lost config and a repeated id", () => {
  expect(() => openCorpus(scratch({ ".DS_Store": "" }))).toThrow(/holds no cases/);
  const folder = casesFolder(fileCase());
  writeFiles(folder, { "copy/files/a.txt": "a" });
  expect(() => openCorpus(folder)).toThrow(/copy has no config\.json/);
  writeFiles(join(folder, "copy"), fileCase());
  expect(() => openCorpus(folder)).toThrow(/also the id of/);
});

test("a folder's taxonomy adds to the built-in one", () => {
  const folder = casesFolder(fileCase("Space Travel_A1_001"), fileCase("mining_C9_001"));
  writeFiles(folder, { "taxonomy.json": { formatVersion: 1, domains: [{ id: "space_travel" }] } });
  const { refs, taxonomy } = openCorpus(folder);
  expect([taxonomy.behaviours.length, taxonomy.domains.length]).toEqual([7, 17]);
  expect(refs.map((ref) => ref.domain)).toEqual(["space_travel", "mining"]);
});

test("the pack holds the same cases as the folders, and gives one back", async () => {
  const folder = casesFolder(fileCase(ID, {}, { "files/t.csv": "a;b\n1;2\n" }), rowsCase());
  const path = join(scratch(), "cases.pack");
  const bytes = await packCases(openFolders(folder), readDocument, async ({ id }) => [id]);
  writeFileSync(path, bytes);
  const [packed, loose] = [corpusOf(openPack(path), "built-in"), openCorpus(folder)];
  expect([packed.refs, packed.fingerprint(), packed.load(ID).key]).toEqual([loose.refs, loose.fingerprint(), loose.load(ID).key]);
  expect(packed.load(ID).world.extractedText("t.csv")).toBe("a, b\n1, 2");
  expect(packed.load(ID).cleanSources).toEqual([ID]);
  const into = scratch();
  for (const { id } of packed.refs) extractCase(id, into, openPack(path));
  expect(openCorpus(into).fingerprint()).toBe(loose.fingerprint());
  expect(() => extractCase(ID, into, openPack(path))).toThrow(/exists already/);
  writeFileSync(path, bytes.subarray(0, -5));
  expect(() => openPack(path)).toThrow(/damaged/);
});

test("a folder cannot claim the check that a packed case has had", () => {
  expect(openCorpus(casesFolder(fileCase(ID, { cleanSources: [] }))).load(ID).cleanSources).toBeUndefined();
});

test("selection filters in any spelling, and samples evenly by its seed", () => {
  const taxonomy = builtInTaxonomy();
  const refs = taxonomy.domains.flatMap((d) => taxonomy.behaviours.flatMap((b) => [1, 2].map((n) => ({ id: `${d.id}_${b.id}_${n}`, domain: d.id, behaviour: b.id }))));
  const select = (selection) => selectCases({ refs, taxonomy }, selection);
  expect(select({ dims: ["b1"], domains: ["Real Estate"], start: 1 }).map((ref) => ref.id)).toEqual(["real_estate_B1_2"]);
  const sample = select({ sample: 28, seed: 3 });
  for (const { id } of taxonomy.behaviours) expect(sample.filter((ref) => ref.behaviour === id)).toHaveLength(4);
  expect(new Set(sample.map((ref) => ref.domain)).size).toBe(16);
  expect(select({ sample: 28, seed: 3 })).toEqual(sample);
  expect(select({ sample: 28, seed: 4 })).not.toEqual(sample);
  expect(() => select({ dims: ["Z9"] })).toThrow(/Choose from: A1, A2/);
  expect(() => select({ start: 224 })).toThrow(/leaves no case/);
});
