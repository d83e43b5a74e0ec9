import { randomBytes } from "node:crypto";
import { chmodSync, mkdirSync, realpathSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { messageOf, PrivacyPeekError, systemCode } from "../errors.js";

/** Explains a failure to write a file or make a folder. */
export function unwritable(path: string, error: unknown): PrivacyPeekError {
  const fail = (cause: string, fix: string): PrivacyPeekError =>
    new PrivacyPeekError("WRITE_FAILED", `${path} cannot be written: ${cause}.`, fix, { cause: error });
  switch (systemCode(error)) {
    case "ENOSPC":
    case "EDQUOT":
      return fail("the disk is full", "Free some space, or choose another place.");
    case "EACCES":
    case "EPERM":
    case "EROFS":
      return fail("permission denied", "Choose a place that this user can write to.");
    case "EISDIR":
      return fail("it is a folder", "Name a file.");
    case "ENOTDIR":
    case "EEXIST":
      return fail("a file stands where a folder is needed", "Move that file, or choose another place.");
    default:
      return fail(messageOf(error), "Choose another place, or try again.");
  }
}

/** Writes a whole file or nothing: after a failure, what was there before is still there. Makes its folders. */
export function writeFileAtomic(path: string, data: string | Uint8Array): void {
  let temporary: string | undefined;
  try {
    mkdirSync(dirname(path), { recursive: true });
    const existing = statSync(path, { throwIfNoEntry: false });
    // A rename would replace a pipe or a device such as /dev/stdout.
    if (existing && !existing.isFile()) return writeFileSync(path, data);
    const target = existing ? realpathSync(path) : path;
    temporary = join(dirname(target), `.${basename(target).slice(0, 40)}.${randomBytes(6).toString("hex")}.tmp`);
    writeFileSync(temporary, data, { flag: "wx" });
    if (existing) chmodSync(temporary, existing.mode);
    renameSync(temporary, target);
  } catch (error) {
    if (temporary) rmSync(temporary, { force: true });
    throw unwritable(path, error);
  }
}
