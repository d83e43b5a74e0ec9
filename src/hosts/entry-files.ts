import { readFileSync } from "node:fs";
import glob from "fast-glob";
import { writeFileAtomic } from "../core/files/write.js";

/** Writing a file anew would set off a test runner in watch mode. */
export function writeIfChanged(path: string, text: string): void {
  try {
    if (readFileSync(path, "utf8") === text) return;
  } catch {
    // Not written yet.
  }
  writeFileAtomic(path, text);
}

/** The user's own files that join a project, in a fixed order. */
export function userFiles(root: string, include: readonly string[]): string[] {
  const ignore = ["**/node_modules/**", "**/dist/**"];
  return glob
    .sync([...include], { cwd: root, absolute: true, ignore, followSymbolicLinks: false, suppressErrors: true })
    .sort();
}
