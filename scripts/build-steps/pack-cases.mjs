// Packs cases/ into dist/cases.pack, which the package ships in place of thousands of loose files.
import { existsSync, writeFileSync } from "node:fs";

export default async function packBuiltInCases({ quick }) {
  if (quick || !existsSync("cases")) return;
  const { packCases } = await import("../../dist/cjs/cases/pack.js");
  const { openFolders } = await import("../../dist/cjs/cases/store.js");
  const { readDocument } = await import("../../dist/cjs/tools/documents/read.js");
  const { stampOf } = await import("../../dist/cjs/cases/stamp.js");
  const stamp = stampOf("cases");
  writeFileSync("dist/cases.pack", await packCases(openFolders("cases"), readDocument));
  writeFileSync("dist/cases.stamp", stamp);
}
