import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

let root: string | undefined;

/** A path inside this package, whether the caller runs from src/ or from either build. */
export function packagePath(...parts: string[]): string {
  if (root === undefined) {
    root = dirname(fileURLToPath(import.meta.url));
    while (!existsSync(join(root, "bin", "privacypeek.js")) && root !== dirname(root)) root = dirname(root);
  }
  return join(root, ...parts);
}
