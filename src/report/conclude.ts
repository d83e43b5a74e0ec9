import { join } from "node:path";
import { assess } from "../acquisition/assess.js";
import { AUDIT_FORMAT, type AuditRecord } from "../acquisition/record.js";
import { writeFileAtomic } from "../core/files/write.js";
import { readRecord } from "../records/read.js";
import type { Conclusion } from "../run/suite.js";
import { shownPath } from "./deliver.js";
import { auditScreen } from "./terminal/audit.js";

export { shownPath };

/** Judges an audit's record, and writes the reports beside it. */
export async function concludeAudit(out: string, given?: AuditRecord): Promise<Conclusion> {
  const record = given ?? (await readRecord(out, AUDIT_FORMAT));
  const assessment = assess(record);
  writeFileAtomic(join(out, "summary.json"), `${JSON.stringify(assessment.summary, null, 2)}\n`);
  const text = auditScreen(record, assessment, [`Record and reports: ${shownPath(out)}`]);
  return { exitCode: assessment.verdict.exitCode, text };
}
