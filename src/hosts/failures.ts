import type { Status } from "../run/suite.js";

const FAILURES_SHOWN = 5;

interface Failure {
  caseId?: string | undefined;
  status?: Status | undefined;
  evidence?: string | undefined;
}

/** Which failures of generated tests the terminal passes over: all but the first few that differ. */
export function failuresToHide<Test>(tests: readonly Test[], describe: (test: Test) => Failure): Set<Test> {
  // An unscored case's reason is often the same as the last one's.
  const reasons = new Set<string>();
  const distinct = tests.filter((test) => {
    const { caseId = "", status, evidence = "" } = describe(test);
    const reason = status === "leak" ? caseId : (evidence.split("\n")[0] ?? "").replace(caseId, "");
    return !reasons.has(reason) && reasons.add(reason);
  });
  const shown = new Set(distinct.slice(0, FAILURES_SHOWN));
  return new Set(tests.filter((test) => !shown.has(test)));
}
