import { messageOf, PrivacyPeekError } from "../core/errors.js";
import { indented } from "../core/text/wording.js";
import type { Conclusion } from "../runner/suite.js";

export function couldNotTell(error: unknown): Conclusion {
  return { exitCode: 2, text: indented(`privacypeek: ${messageOf(error)}`, "").join("\n") };
}

/** `pattern` is the one given with `-t`. */
export function noCaseRan(pattern: string | undefined, hint = ""): PrivacyPeekError {
  const cause = pattern ? `no case matches -t ${pattern}` : "every case was skipped or filtered out";
  return new PrivacyPeekError("BAD_OPTION", `No case ran: ${cause}.`, `A test's name is its case's id.${hint}`);
}
