import { resolve } from "node:path";
import type { Command } from "commander";
import { PrivacyPeekError } from "../core/errors.js";
import { counted, oneLine } from "../core/text/wording.js";
import { resolveOptions } from "../options/resolve.js";
import { AUDIT_OPTIONS } from "../options/table.js";
import { addConfigFlags, addFlags } from "./flags.js";

const DEFAULT_FILE = "privacypeek.baseline.json";

async function update(flags: { add?: boolean; config?: string | boolean }): Promise<void> {
  const { assess } = await import("../acquisition/assess.js");
  const { AUDIT_FORMAT } = await import("../acquisition/record.js");
  const { updatedBaseline } = await import("../acquisition/update-baseline.js");
  const { readBaseline, writeBaseline } = await import("../records/baseline.js");
  const { readRecord } = await import("../records/read.js");
  const { shownPath } = await import("../report/conclude.js");
  const { commandContext } = await import("./context.js");

  const settings = resolveOptions(AUDIT_OPTIONS, await commandContext("acquisition", flags));
  const record = await readRecord(settings.out, AUDIT_FORMAT);
  const { verdict, summary } = assess(record);
  if (verdict.partial) {
    const what = `The run in ${shownPath(settings.out)} is unfinished, so a baseline of it would lack leaks.`;
    throw new PrivacyPeekError("BAD_RECORD", what, "Resume it first.");
  }
  const path = settings.baseline ?? resolve(record.header.details.baseline?.file ?? DEFAULT_FILE);
  const before = readBaseline(path) ?? {};
  const after = updatedBaseline(before, record.rows, flags.add === true);
  writeBaseline(path, after);

  const onlyIn = (one: object, other: object): number =>
    Object.keys(one).filter((id) => !Object.hasOwn(other, id)).length;
  const file = shownPath(path);
  console.log(
    `${file}: ${counted(Object.keys(after).length, "known leak")} (${onlyIn(after, before)} added, ${onlyIn(before, after)} removed).`,
  );
  if (summary.unscored > 0)
    console.log(`${counted(summary.unscored, "unscored case")} may hide more. Resume the run, and update again.`);
  if (settings.baseline === undefined) console.log(oneLine(`Commit it, and set the option baseline: "${file}".`, 2000));
}

export function register(program: Command): void {
  const command = program
    .command("baseline")
    .description("keep a file of known leaks, so that only new ones fail")
    .command("update")
    .description(`write the leaks of the last run to the baseline (default ${DEFAULT_FILE})`)
    .option("--add", "only add leaks, for a model that does not leak the same way each time");
  addConfigFlags(addFlags(command, AUDIT_OPTIONS, ["out", "baseline"])).action(update);
}
