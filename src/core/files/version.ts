import { PrivacyPeekError } from "../errors.js";

/** Refuses a stored file whose `formatVersion` is missing or newer than `supported`. `what` is a noun: "baseline". */
export function checkFormatVersion(found: unknown, supported: number, path: string, what: string): void {
  const noun = what.replace(/^(?:an?|the) /, "");
  if (found === undefined || found === null) {
    const fix = `Check that it is a privacypeek ${noun}. If you wrote it yourself, add "formatVersion": ${supported}.`;
    throw new PrivacyPeekError("BAD_FILE", `${path} has no "formatVersion".`, fix);
  }
  if (typeof found !== "number" || !Number.isInteger(found) || found < 1) {
    const fix = `This privacypeek reads ${noun} format ${supported}; write it without quotes.`;
    throw new PrivacyPeekError("BAD_FILE", `${path}: "formatVersion" must be a whole number from 1 up.`, fix);
  }
  if (found > supported) {
    const cause = `${path} has formatVersion ${found}, newer than the ${noun} format ${supported} that this privacypeek reads.`;
    throw new PrivacyPeekError("BAD_FILE", cause, "Upgrade privacypeek.");
  }
}
