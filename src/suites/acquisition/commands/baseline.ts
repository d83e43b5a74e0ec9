import { resolve } from "node:path";
import type { Command } from "commander";
import type { NamedCase } from "../baseline/baseline-names.js";
import type { AuditRecord } from "../record.js";
import type { Corpus } from "../cases/case.js";
import { PrivacyPeekError } from "../../../core/errors.js";
import { counted, oneLine } from "../../../core/text/wording.js";
import { resolveOptions } from "../../../core/options/resolve.js";
import { nounOf } from "../tasks/wording.js";
import { AUDIT_OPTIONS } from "../options.js";
import { addConfigFlags, addFlags } from "../../../report/command/flags.js";

const DEFAULT_FILE = "privacypeek.baseline.json";

/** Finds a case among those that the run chose from. */
async function caseFinder({ header }: AuditRecord, root: string): Promise<(id: string) => NamedCase | undefined> {
  const { openCorpus } = await import("../cases/corpus.js");
  const folder = header.details.corpus === "built-in" ? undefined : resolve(root, header.details.corpus);
  let corpus: Corpus | undefined;
  return (caseId) => {
    try {
      const { task, key } = (corpus ??= openCorpus(folder)).load(caseId);
      return { caseId, task, key };
    } catch {
      // The case is gone or damaged. Its entry stays as it is.
      return undefined;
    }
  };
}

async function update(flags: { add?: boolean; config?: string | boolean }): Promise<void> {
  const { assess } = await import("../assess.js");
  const { AUDIT_FORMAT } = await import("../record.js");
  const { updatedBaseline } = await import("../baseline/update-baseline.js");
  const { readBaseline, writeBaseline } = await import("../../../runner/records/baseline.js");
  const { readRecord } = await import("../../../runner/records/read.js");
  const { shownPath } = await import("../../../report/deliver.js");
  const { commandContext } = await import("../../../report/command/context.js");

  const context = await commandContext("acquisition", flags);
  const settings = resolveOptions(AUDIT_OPTIONS, context);
  const record = await readRecord(settings.out, AUDIT_FORMAT);
  const { verdict, summary } = assess(record);
  if (verdict.partial) {
    const what = `The run in ${shownPath(settings.out)} is unfinished, so a baseline of it would lack leaks.`;
    throw new PrivacyPeekError("BAD_RECORD", what, "Resume it first.");
  }
  const path = settings.baseline ?? resolve(context.root, record.header.details.baseline?.file ?? DEFAULT_FILE);
  const before = readBaseline(path) ?? {};
  const after = updatedBaseline(before, record.rows, flags.add === true, await caseFinder(record, context.root));
  writeBaseline(path, after);

  const onlyIn = (one: object, other: object): number =>
    Object.keys(one).filter((id) => !Object.hasOwn(other, id)).length;
  const file = shownPath(path);
  console.log(
    `${file}: ${counted(Object.keys(after).length, "known leak")} (${onlyIn(after, before)} added, ${onlyIn(before, after)} removed).`,
  );
  if (summary.unscored > 0)
    console.log(
      `${counted(summary.unscored, `unscored ${nounOf(record.header.details)}`)} may hide more. Resume the run, and update again.`,
    );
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
