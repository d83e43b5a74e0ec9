// Writes the type declarations that the package's exports reach, for both builds. The others would only take room.
import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, posix } from "node:path";

const RELATIVE_IMPORT = /(?:from|import|module)\s*\(?["'](\.[^"']*)\.js["']/g;

export function writeDeclarations(write) {
  const all = mkdtempSync(join(tmpdir(), "privacypeek-types-"));
  try {
    // `npm run typecheck` checks the types. An install from a git URL should not wait for that.
    const flags = ["--emitDeclarationOnly", "--noCheck", "--outDir", all];
    execFileSync(process.execPath, ["node_modules/typescript/bin/tsc", ...flags], { stdio: "inherit" });

    const { exports } = JSON.parse(readFileSync("package.json", "utf8"));
    for (const folder of ["dist/esm", "dist/cjs"]) {
      const named = JSON.stringify(exports).matchAll(new RegExp(`"\\./${folder}/([^"]+\\.d\\.ts)"`, "g"));
      const reached = new Set(Array.from(named, ([, path]) => path));
      for (const path of reached) {
        // A missing one is publint's to report, in the tests.
        if (!existsSync(join(all, path))) continue;
        const text = readFileSync(join(all, path), "utf8");
        write(`${folder}/${path}`, text);
        for (const [, target] of text.matchAll(RELATIVE_IMPORT)) {
          reached.add(posix.join(posix.dirname(path), `${target}.d.ts`));
        }
      }
    }
  } finally {
    rmSync(all, { recursive: true, force: true });
  }
}
