import { basename, dirname, resolve } from "node:path";
import type { Command } from "commander";
import { PrivacyPeekError } from "../core/errors.js";
import { oneLine } from "../core/text/wording.js";
import { surroundings } from "../report/surroundings.js";
import { isSuiteName, loadSuite } from "../suites/list.js";
import { finish } from "../report/command/drive.js";

async function report(out: string, flags: { ci?: boolean }): Promise<void> {
  const { readHeader, recordPath } = await import("../runner/records/read.js");
  const { RECORD_FILE } = await import("../runner/records/record.js");
  const path = recordPath(out);
  const { suite } = await readHeader(path);
  if (basename(path) !== RECORD_FILE) {
    const fix = `Put it in a folder of its own as ${RECORD_FILE}, and name that folder.`;
    throw new PrivacyPeekError("USAGE", `${path} is a record, but its reports need a folder.`, fix);
  }
  if (suite === "minimise") {
    const fix = "To write its page again, run minimise with --resume.";
    throw new PrivacyPeekError("USAGE", `${path} is the record of a proof of need, which has no run's reports.`, fix);
  }
  if (!isSuiteName(suite)) {
    const what = `${path} is a record of the suite "${oneLine(suite)}", which this version does not know.`;
    throw new PrivacyPeekError("BAD_RECORD", what, "Update privacypeek.");
  }
  // CI heard of this run when it ended.
  if (!flags.ci) Object.assign(surroundings, { onGitHub: false, stepSummary: undefined });
  finish(await (await loadSuite(suite)).conclude(resolve(dirname(path))));
}

export function register(program: Command): void {
  program
    .command("report")
    .description("write report.html, summary.md and the rest again from a stored run, finished or not")
    .argument("[out]", "the run's out folder", process.env.PRIVACYPEEK_OUT || ".privacypeek")
    .option("--ci", "also append to GITHUB_STEP_SUMMARY and print annotations, as the run itself did")
    .action(report);
}
