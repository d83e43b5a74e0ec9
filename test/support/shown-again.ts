import { readFileSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { expect } from "vitest";
import { callCli } from "./cli-in-process.js";

/** A run writes its reports from the rows that it holds. They must be what its record alone gives. */
export async function expectSameFromRecord(cwd: string, out: string) {
  const files = ["report.html", "cases.csv", "summary.md", "summary.json"].map((name) => join(resolve(cwd, out), name));
  const read = () => files.map((file) => readFileSync(file, "utf8"));
  const written = read();
  for (const file of files) rmSync(file);
  await callCli(["report", out], { cwd });
  expect(read().map((text, index) => text === written[index])).toEqual([true, true, true, true]);
}
