import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { assess } from "../assess.js";
import { AUDIT_FORMAT, type AuditRecord } from "../record.js";
import { readRecord } from "../../../runner/records/read.js";
import type { Conclusion } from "../../../runner/suite.js";
import { listCases } from "./cases.js";
import { auditAnnotations, auditMarkdown } from "./ci.js";
import { auditCsv } from "./csv.js";
import { auditPage } from "./page.js";
import { deliver, shownPath } from "../../../report/deliver.js";
import { auditScreen } from "./terminal.js";

/** Judges an audit's record, and writes the reports beside it. */
export async function concludeAudit(out: string, given?: AuditRecord): Promise<Conclusion> {
  const record = given ?? (await readRecord(out, AUDIT_FORMAT));
  const assessment = assess(record);
  const cases = listCases(record, assessment);
  // The page is compressed on other threads while the rest is made.
  const html = auditPage(record, assessment, cases, stripVTControlCharacters(auditScreen(record, assessment)));
  return deliver(out, {
    exitCode: assessment.verdict.exitCode,
    text: auditScreen(record, assessment, [`Report: ${shownPath(join(out, "report.html"))}`]),
    summary: assessment.summary,
    markdown: auditMarkdown(record.header, assessment, cases),
    csv: auditCsv(cases, record.header.details),
    annotations: auditAnnotations(record.header, assessment, cases),
    html: await html,
  });
}
