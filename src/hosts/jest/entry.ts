import { existsSync, mkdtempSync, realpathSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import vm from "node:vm";
import { writeIfChanged } from "../entry-files.js";
import { SESSION } from "./protocol.js";

/** A config is not told where it lies. The nearest package.json is where Jest itself stops looking for one. */
function projectFolder(): string {
  for (let folder = process.cwd(); folder !== dirname(folder); folder = dirname(folder)) {
    if (existsSync(join(folder, "package.json"))) return folder;
  }
  return process.cwd();
}

/**
 * Writes the project's one test file, and returns its path. Jest does not look for tests in node_modules. The file
 * holds no option and no path: the environment supplies those.
 */
export function writeEntry(name: string): string {
  // Under --experimental-vm-modules, Jest will not `require` an ES module.
  const asModule = typeof vm.SyntheticModule === "function";
  const text = [
    "// Written by privacypeek before each run.",
    `const session = globalThis[Symbol.for(${JSON.stringify(SESSION.description)})];`,
    `for (const file of session.files) ${asModule ? "await import" : "require"}(file);`,
    "session.generate();\n",
  ].join("\n");
  const writeIn = (parent: string): string => {
    const folder = join(parent, ".privacypeek", "jest");
    const path = join(folder, `${name.replace(/[^\w-]/g, "_")}.${asModule ? "mjs" : "cjs"}`);
    writeIfChanged(join(folder, ".gitignore"), "*\n");
    writeIfChanged(path, text);
    return realpathSync(path);
  };
  try {
    return writeIn(projectFolder());
  } catch {
    // A read-only checkout must not break the config, which the user's other tests need too.
    return writeIn(mkdtempSync(join(tmpdir(), "privacypeek-")));
  }
}
