import { randomUUID } from "node:crypto";
import { loadSuite } from "../../suites/list.js";
import { existsSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import {
  conclusionOf,
  HANDOVER_FOLDER,
  handoverFile,
  setupOf,
  type Ended,
  type Handover,
  type ProjectSetup,
} from "./protocol.js";
import { quieten } from "./quiet.js";
import { hasRun, type FileResult, type GlobalConfig, type ProjectConfig } from "./results.js";

const NO_WORD: Ended = { kind: "error", message: "The run ended with no verdict, though Jest reported no error." };

/**
 * Prints the tables, and fails the run where the verdict does.
 * @example export default { reporters: ["default", "privacypeek/jest/reporter"] };
 */
export default class PrivacyReporter {
  private readonly folder = join(tmpdir(), `privacypeek-jest-${randomUUID()}`);
  private readonly runs: { setup: ProjectSetup; ended: Ended }[] = [];
  private readonly restorers: (() => void)[] = [];
  private readonly projects: { setup: ProjectSetup; root: string }[] = [];
  private startedAt = Date.now();
  private ranElsewhere = false;
  private error: Error | undefined;

  constructor(private readonly globalConfig: GlobalConfig) {}

  onRunStart(): void {
    process.env[HANDOVER_FOLDER] = this.folder;
    this.startedAt = Date.now();
  }

  onTestFileResult({ context: { config } }: { context: { config: ProjectConfig } }, file: FileResult): void {
    const setup = setupOf(config);
    if (!setup) {
      this.ranElsewhere ||= file.testResults.some(hasRun);
      return;
    }
    this.projects.push({ setup, root: config.rootDir });
    const path = join(this.folder, handoverFile(setup.name));
    if (!existsSync(path)) {
      // Otherwise Jest prints the one error that kept the run from beginning, and fails.
      if (!file.testExecError) this.runs.push({ setup, ended: NO_WORD });
      return;
    }
    const handover: Handover = JSON.parse(readFileSync(path, "utf8"));
    this.runs.push({ setup, ended: handover.ended });
    this.ranElsewhere ||= handover.ended.kind === "recorded";
    this.restorers.push(quieten(file, handover, { project: setup.name, config, globalConfig: this.globalConfig }));
  }

  async onRunComplete(): Promise<void> {
    for (const restore of this.restorers.splice(0)) restore();
    rmSync(this.folder, { recursive: true, force: true });
    const { testNamePattern } = this.globalConfig;
    const settled = new Set<ProjectSetup>();
    for (const { setup, ended } of this.runs.splice(0)) {
      // A `-t` that was meant for another project's tests is no fault of ours.
      if (ended.kind === "nothing ran" && testNamePattern && this.ranElsewhere) {
        settled.add(setup);
        continue;
      }
      const { text, exitCode } = conclusionOf(ended, testNamePattern);
      // As Jest's own reporters do: standard output is for --json.
      process.stderr.write(`\n${text}\n\n`);
      if (exitCode !== 2) settled.add(setup);
      if (exitCode !== 0) this.error = new Error(`${setup.name} did not pass.`);
    }
    for (const { setup, root } of this.projects.splice(0).filter((each) => !settled.has(each.setup))) {
      const { removeStaleVerdict } = await import("../../report/stale-verdict.js");
      await removeStaleVerdict(await loadSuite(setup.suite), { root, config: setup.options }, this.startedAt);
    }
  }

  getLastError(): Error | undefined {
    return this.error;
  }
}
