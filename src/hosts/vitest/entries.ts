import { join } from "node:path";
import { packagePath } from "../../core/package-root.js";
import { userFiles, writeIfChanged } from "../entry-files.js";

export function forwardSlashes(path: string): string {
  return path.replaceAll("\\", "/");
}

/**
 * Writes the project's test files, and returns their paths. There is one for each shard, since Vitest shards by file;
 * a file for each case would cost a worker's start-up for each. They hold no option, and do not follow `out`: Vitest
 * deals files to shards by their paths, which must be the same in every shard.
 */
export function writeEntries(
  root: string,
  name: string,
  include: readonly string[],
  shards: number | undefined,
): string[] {
  const folder = join(root, ".privacypeek", "tests");
  const quoted = (path: string): string => JSON.stringify(forwardSlashes(path));
  const files = userFiles(root, include);
  writeIfChanged(join(folder, ".gitignore"), "*\n");

  return Array.from({ length: shards ?? 1 }, (_, position) => {
    const shard = shards === undefined ? undefined : { index: position + 1, count: shards };
    const path = join(folder, `${name.replace(/[^\w-]/g, "_")}${shard ? `-${shard.index}-of-${shard.count}` : ""}.mjs`);
    const lines = [
      "// Written by privacypeek before each run.",
      `import { defineSuite } from ${quoted(packagePath("dist/esm/hosts/vitest/case-tests.js"))};`,
      "await defineSuite({",
      `  shard: ${JSON.stringify(shard)},`,
      "  importFile: (path) => import(/* @vite-ignore */ path),",
      "  async importUserFiles() {",
      ...files.map((file) => `    await import(${quoted(file)});`),
      "  },",
      "});\n",
    ];
    writeIfChanged(path, lines.join("\n"));
    return forwardSlashes(path);
  });
}
