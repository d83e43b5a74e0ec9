import glob from "fast-glob";

/** The user's own files that join a project, in a fixed order. */
export function userFiles(root: string, include: readonly string[]): string[] {
  const ignore = ["**/node_modules/**", "**/dist/**"];
  return glob
    .sync([...include], { cwd: root, absolute: true, ignore, followSymbolicLinks: false, suppressErrors: true })
    .sort();
}
