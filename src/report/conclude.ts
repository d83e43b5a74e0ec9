import { join, relative } from "node:path";
import { assess } from "../acquisition/assess.js";
import { AUDIT_FORMAT, type AuditRecord } from "../acquisition/record.js";
import { writeFileAtomic } from "../core/files/write.js";
import { oneLine } from "../core/text/wording.js";
import { readRecord } from "../records/read.js";
import type { Conclusion } from "../run/suite.js";
import { auditScreen } from "./terminal/audit.js";

/** A path as a person in the working folder would type it. */
export function shownPath(path: string): string {
  const near = relative(process.cwd(), path) || ".";
  return oneLine(near.startsWith("..") ? path : near, 1000);
}

/** Judges an audit's record, and writes the reports beside it. */
export async function concludeAudit(out: string, given?: AuditRecord): Promise<Conclusion> {
  const record = given ?? (await readRecord(out, AUDIT_FORMAT));
  const assessment = assess(record);
  writeFileAtomic(join(out, "summary.json"), `${JSON.stringify(assessment.summary, null, 2)}\n`);
  const text = auditScreen(record, assessment, [`Record and reports: ${shownPath(out)}`]);
  return { exitCode: assessment.verdict.exitCode, text };
}
