import { PrivacyPeekError } from "../../core/errors.js";

/** A program and its arguments. No shell reads them. */
export function checkCommand(command: unknown, caller: string): asserts command is readonly [string, ...string[]] {
  if (Array.isArray(command) && command[0] && command.every((word) => typeof word === "string")) return;
  const fix = 'Pass the program and its arguments as a list, such as ["python3", "main.py"].';
  throw new PrivacyPeekError("USAGE", `${caller} was given no command.`, fix);
}

export const NOT_STARTED = "Check that the program is installed and on PATH, and that its working folder exists.";
