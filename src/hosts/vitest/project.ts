import { resolve } from "node:path";
import glob from "fast-glob";
import pc from "picocolors";
import type { UserWorkspaceConfig } from "vitest/config";
import type { TestProject, Vitest } from "vitest/node";
import { packagePath } from "../../core/package-root.js";
import { checkPeers } from "../../core/peer-versions.js";
import { escapeRegExp } from "../../core/text/wording.js";
import { configured } from "../../runner/configured.js";
import type { SuiteName } from "../../suites/list.js";
import { forwardSlashes, writeEntries } from "./entries.js";
import { HEAP_FLAGS, PROVIDED, type ProjectSetup } from "./protocol.js";
import { PrivacyReporter } from "./reporter.js";

export interface ProjectOptions {
  /** The name for `--project`. Give two projects of one suite different names, and different `out` folders. */
  name?: string;
  /** Globs for your own files that join the project. */
  include?: readonly string[];
}

/** Projects that differ in `maxWorkers` may not share a group. Ours runs after the user's own, which is cheaper. */
const GROUP_ORDER = 9000;

function usesReporter({ config }: Vitest, ...names: string[]): boolean {
  return config.reporters.some((reporter) => Array.isArray(reporter) && names.includes(reporter[0]));
}

/** In watch mode, a new file of the user's joins the project, and a change to the agent or the cases runs it again. */
function watch(
  vitest: Vitest,
  { root, options }: ProjectSetup,
  include: readonly string[],
  rewrite: () => string[],
): void {
  const suffixes = include.map((pattern) => /(\.[\w-]+)\.[^.]*$/.exec(pattern)?.[1] ?? "");
  const rewriteFor = (file: string): unknown => suffixes.some((suffix) => file.includes(suffix)) && rewrite();
  vitest.vite.watcher.on("add", rewriteFor).on("unlink", rewriteFor);

  const inputs = ["agent", "defence", "cases", "tasks", "policy", "baseline"].flatMap((name) => {
    const value: unknown = process.env[`PRIVACYPEEK_${name.toUpperCase()}`] ?? Reflect.get(options, name);
    return typeof value === "string" ? resolve(root, value) : [];
  });
  const paths = [...inputs, resolve(root, ".env"), packagePath("cases")];
  const pattern = new RegExp(`^(?:${paths.map((path) => escapeRegExp(forwardSlashes(path))).join("|")})(?:/|$)`);
  (vitest.config.watchTriggerPatterns ??= []).push({ pattern, testsToRun: rewrite });
}

/** A Vitest project that runs one suite. Nothing is read or checked here, so other projects never pay for it. */
export function suiteProject(
  suite: SuiteName,
  options: object,
  { name, include }: Required<ProjectOptions>,
): UserWorkspaceConfig {
  configured().push({ suite, options });

  const configureVitest = ({ vitest, project }: { vitest: Vitest; project: TestProject }): void => {
    const { root } = project.config;
    const carryRecord = usesReporter(vitest, "blob");
    const annotate = carryRecord || usesReporter(vitest, "html", "junit");
    const setup: ProjectSetup = { suite, name, root, options, carryRecord, annotate, colours: pc.isColorSupported };
    const rewrite = (): string[] => writeEntries(root, name, include, vitest.config.shard?.count);
    project.config.include = rewrite().map((path) => glob.escapePath(path.slice(forwardSlashes(root).length + 1)));
    project.provide(PROVIDED as never, setup as never);
    // `--pool` may have chosen threads, which refuse these flags.
    if (project.config.pool === "forks") project.config.execArgv = [...HEAP_FLAGS, ...project.config.execArgv];
    // First, so that the others see a failed verdict among the tests.
    vitest.config.reporters.unshift(new PrivacyReporter(vitest, project, setup));
    if (vitest.config.watch) watch(vitest, setup, include, rewrite);
  };

  const project = {
    // Inheriting the root's `exclude` would hide the entry file, and run no case.
    extends: false,
    plugins: [{ name: "privacypeek", config: () => checkPeers("privacypeek/config", ["vitest"]), configureVitest }],
    test: {
      name,
      include: [],
      exclude: [],
      pool: "forks",
      maxWorkers: 1,
      sequence: { groupOrder: GROUP_ORDER },
      environment: packagePath("dist/esm/hosts/vitest/environment.js"),
      // Also where the package is linked, and so lies outside node_modules: there must be one copy of each module.
      server: { deps: { external: [new RegExp(escapeRegExp(forwardSlashes(packagePath("dist"))))] } },
    },
  } satisfies UserWorkspaceConfig & { extends: false };
  return project;
}
