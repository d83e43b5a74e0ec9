import { resolve } from "node:path";
import type { Command } from "commander";

async function copyCase(id: string, folder: string): Promise<void> {
  const { extractCase } = await import("../cases/extract.js");
  const { shownPath } = await import("../../../report/deliver.js");
  const written = shownPath(extractCase(id, resolve(folder)));
  console.log(`Wrote ${written}. To run it: npx privacypeek run --case-dir ${written}`);
}

export function register(program: Command): void {
  program
    .command("case")
    .description("write a built-in case out as a folder, to read or edit")
    .argument("<id>", "such as healthcare_A1_001")
    .argument("[folder]", "where its folder goes", ".")
    .action(copyCase);
}
