import type { Reporter, TestCase, TestModule, TestProject, TestSpecification, Vitest } from "vitest/node";
import { PrivacyPeekError } from "../../core/errors.js";
import { Progress } from "../../report/terminal/progress.js";
import type { Conclusion } from "../../runner/suite.js";
import { loadSuite } from "../../suites/list.js";
import { couldNotTell, noCaseRan } from "../judge.js";
import { addVerdictTest, quietenTerminals } from "./internals.js";
import { metaOf, type FileMeta, type ProjectSetup, type TestMeta } from "./protocol.js";

/** Prints progress and the verdict, merges shards, and fails the run where the verdict does. */
export class PrivacyReporter implements Reporter {
  private progress: Progress | undefined;
  /** One for each entry file that ended. A merge that is given a blob twice has it twice. */
  private ended: (FileMeta | undefined)[] = [];
  private expected = 0;
  /** The verdict on the record, once the last entry file has ended. */
  private judged: Promise<Conclusion> | undefined;
  private onTerminal = false;
  private startedAt = Date.now();

  constructor(
    private readonly vitest: Vitest,
    private readonly project: TestProject,
    private readonly setup: ProjectSetup,
  ) {}

  onInit(): void {
    this.onTerminal = quietenTerminals(this.vitest, this.project.name);
  }

  /** With only a machine-readable reporter, standard output is that reporter's. */
  private print(text: string): void {
    if (this.onTerminal) this.vitest.logger.log(text);
    else this.vitest.logger.error(text);
  }

  private isOurs({ project }: TestModule | TestCase | TestSpecification): boolean {
    return project.name === this.project.name;
  }

  onTestRunStart(specifications: readonly TestSpecification[]): void {
    this.ended = [];
    this.expected = specifications.filter((each) => this.isOurs(each)).length;
    this.judged = undefined;
    this.startedAt = Date.now();
  }

  onTestModuleCollected(module: TestModule): void {
    if (!this.isOurs(module) || this.vitest.config.mergeReports) return;
    const total = [...module.children.allTests()].filter(({ options }) => options.mode !== "skip").length;
    this.progress = new Progress(total, (line) => this.print(line));
  }

  onTestCaseResult(test: TestCase): void {
    const status = this.isOurs(test) ? metaOf<TestMeta>(test.meta())?.status : undefined;
    if (status) this.progress?.add(status);
  }

  /** Vitest waits for this hook, whereas its reporters all end the run at once. So a failed verdict joins the tests here. */
  async onTestModuleEnd(module: TestModule): Promise<void> {
    if (!this.isOurs(module)) return;
    const meta = metaOf<FileMeta>(module.meta());
    if (this.ended.push(meta) < this.expected) return;
    const judging = this.vitest.config.mergeReports ? this.merge().catch(couldNotTell) : meta?.conclusion;
    this.judged = judging && Promise.resolve(judging).then((conclusion) => this.shownIn(module, conclusion));
    await this.judged;
  }

  private shownIn(module: TestModule | undefined, conclusion: Conclusion): Conclusion {
    if (module) addVerdictTest(this.vitest, module, conclusion);
    return conclusion;
  }

  async onTestRunEnd(modules: readonly TestModule[]): Promise<void> {
    // Awaited even where there is nothing to wait for, so that Vitest's own summary is printed first.
    const conclusion = await (this.judged ?? this.withoutRecord(modules));
    if (conclusion && (conclusion.exitCode === 2 || (this.vitest.config.shard?.count ?? 1) > 1)) {
      const { suite, root, options } = this.setup;
      await (
        await import("../../report/stale-verdict.js")
      ).removeStaleVerdict(await loadSuite(suite), { root, config: options }, this.startedAt);
    }
    if (conclusion?.text) this.print(`${conclusion.text}\n`);
    // Only ever set: resetting it would hide a failure of another project.
    if (conclusion?.exitCode) process.exitCode ||= 1;
  }

  /** Nothing is awaited before a fault is shown, for the other reporters read the tests next. */
  private withoutRecord(modules: readonly TestModule[]): Promise<Conclusion> | Conclusion | undefined {
    try {
      return this.explainNoRecord(modules);
    } catch (error) {
      return this.shownIn(
        modules.find((module) => this.isOurs(module)),
        couldNotTell(error),
      );
    }
  }

  private explainNoRecord(modules: readonly TestModule[]): Promise<Conclusion> | Conclusion | undefined {
    const { config, projects } = this.vitest;
    const ours = modules.filter((module) => this.isOurs(module));
    const asked = projects.length === 1 || config.project.includes(this.project.name);
    if (config.mergeReports) return ours.length > 0 || asked ? this.merge().catch(couldNotTell) : undefined;
    if (ours.length === 0) return asked && !config.shard && !config.watch ? this.nothingRan() : undefined;

    const metas = ours.flatMap((module) => metaOf<FileMeta>(module.meta()) ?? []);
    if (metas.length < ours.length) {
      // Vitest has printed the one error that kept the run from beginning.
      if (ours.some((module) => module.errors().length > 0)) return { exitCode: 2, text: "" };
      const hasRun = (module: TestModule): boolean =>
        [...module.children.allTests()].some((test) => test.result().state !== "skipped");
      if (ours.some((module) => [...module.children.allTests()].some((test) => test.result().state === "pending"))) {
        throw new PrivacyPeekError(
          "AGENT",
          "The run ended before its cases did.",
          "Its record is kept: set PRIVACYPEEK_RESUME=1 to finish it.",
        );
      }
      // A `-t` that was meant for another project's tests is no fault of ours.
      const elsewhere = config.testNamePattern && modules.some((module) => !this.isOurs(module) && hasRun(module));
      return elsewhere ? undefined : this.nothingRan();
    }
    return metas[0]?.conclusion ?? this.shardEnded(metas);
  }

  private nothingRan(): never {
    throw noCaseRan(this.vitest.config.testNamePattern?.source, " `npx vitest list` shows them.");
  }

  private shardEnded(metas: readonly FileMeta[]): Conclusion {
    const stopped = metas.find((meta) => meta.stopped !== undefined)?.stopped;
    if (stopped !== undefined) throw new PrivacyPeekError("AGENT", `The shard stopped: ${stopped}`);
    if (!this.setup.carryRecord) {
      const fix = "Run each shard with --reporter=blob, then: npx vitest run --merge-reports";
      throw new PrivacyPeekError("USAGE", "This shard wrote no blob, so its gate would never be judged.", fix);
    }
    return { exitCode: 0, text: "privacypeek: this shard is recorded. The verdict comes with --merge-reports." };
  }

  private async merge(): Promise<Conclusion> {
    const { mergeBlobs } = await import("./merge.js");
    const packed = this.ended.flatMap((meta) => meta?.record ?? []);
    return (await loadSuite(this.setup.suite)).conclude(await mergeBlobs(packed, this.setup));
  }
}
