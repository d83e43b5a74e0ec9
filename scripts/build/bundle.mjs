// The ES module build. Node 20 takes about a millisecond to load a file, whatever its size, so the files are joined.
import { readdirSync, readFileSync } from "node:fs";
import { isBuiltin } from "node:module";
import { build } from "esbuild";

/** Every audit loads these before its first request, and as installed they are some 300 files. */
const INLINED = ["fast-glob", "openai", "zod"];
/** Entry points that are named by their path, and not in `exports`. */
const BY_PATH = ["cli/main", "hosts/vitest/environment", "hosts/vitest/case-tests", "hosts/jest/environment"];

/** fast-glob requires Node's own modules. They become imports, so that the build needs no `require` to be loaded. */
const builtInsAsImports = {
  name: "built-ins-as-imports",
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^[\w:]+$/ }, ({ path, kind }) =>
      kind === "require-call" && isBuiltin(path)
        ? { path: path.replace("node:", ""), namespace: "built-in" }
        : undefined,
    );
    onLoad({ filter: /./, namespace: "built-in" }, ({ path }) => ({
      contents: `import whole from "node:${path}"; module.exports = whole;`,
    }));
  },
};

function licenceOf(folder) {
  const { name, version, license } = JSON.parse(readFileSync(`${folder}/package.json`, "utf8"));
  const file = readdirSync(folder).find((each) => /^licen[cs]e/i.test(each));
  if (!file) throw new Error(`${name} has no licence file, so it cannot be inlined.`);
  return `${name} ${version} (${license})\n\n${readFileSync(`${folder}/${file}`, "utf8").trim()}\n`;
}

/** The files of dist/esm, and the licences of the packages that they hold. */
export async function bundle(shared) {
  const { exports, dependencies, peerDependencies } = JSON.parse(readFileSync("package.json", "utf8"));
  const exported = Array.from(JSON.stringify(exports).matchAll(/dist\/esm\/([^"]+)\.js"/g), ([, path]) => path);
  const { outputFiles, metafile } = await build({
    ...shared,
    entryPoints: [...exported, ...BY_PATH].map((path) => `src/${path}.ts`),
    format: "esm",
    outdir: "dist/esm",
    bundle: true,
    splitting: true,
    chunkNames: "chunks/[name]-[hash]",
    external: Object.keys({ ...dependencies, ...peerDependencies }).filter((name) => !INLINED.includes(name)),
    plugins: [builtInsAsImports],
    metafile: true,
  });
  const folders = Object.keys(metafile.inputs).flatMap(
    (path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? [],
  );
  const licences = [...new Set(folders)].sort().map(licenceOf);
  return [...outputFiles, { path: "dist/THIRD-PARTY-LICENSES.txt", text: licences.join(`\n${"-".repeat(80)}\n\n`) }];
}
