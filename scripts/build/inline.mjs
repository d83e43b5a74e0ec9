// A package that is many times larger than the part we use is a development dependency, and that part ships in
// dist/vendor with the package's licences. libphonenumber-js installs 12 MiB, of which we load one fortieth.
import { readFileSync } from "node:fs";
import { dirname, relative, resolve } from "node:path";
import { build } from "esbuild";
import glob from "fast-glob";

const SPECIFIER = /"(libphonenumber-js)(\/[\w/]+)?"/g;

/** Takes the built files, and returns them pointed at the bundles, with those bundles. */
export async function inlineHeavyPackages(files) {
  const used = new Map();
  const pointed = files.map(({ path, text }) => ({
    path,
    text: text.replace(SPECIFIER, (_, name, subpath = "") => {
      const outfile = resolve(`dist/vendor/${name}${subpath || "/index"}.cjs`);
      used.set(outfile, { name, specifier: name + subpath });
      return JSON.stringify(relative(dirname(path), outfile).replaceAll("\\", "/"));
    }),
  }));

  for (const [outfile, { name, specifier }] of used) {
    const { outputFiles } = await build({
      entryPoints: [specifier],
      outfile,
      bundle: true,
      minify: true,
      format: "cjs",
      platform: "node",
      write: false,
    });
    const licences = glob.sync("LICENSE*", { cwd: `node_modules/${name}` }).map((file) => ({
      path: `dist/vendor/${name}/${file}`,
      text: readFileSync(`node_modules/${name}/${file}`, "utf8"),
    }));
    pointed.push(...outputFiles, ...licences);
  }
  return pointed;
}
