import { messageOf } from "../../core/errors.js";
import { Progress } from "../../report/terminal/progress.js";
import type { Status, SuiteRun } from "../../runner/suite.js";
import type { Fixture } from "../fixture.js";
import { messageOnly } from "./errors.js";
import { markSkipped, setConcurrency, testsOf, type CircusState, type TestEntry } from "./internals.js";
import type { Handover, Mode, TestSide } from "./protocol.js";

/** The longest that a timer can wait. Each case has a time limit of its own, and Jest has no way to say "none". */
const NO_TIMEOUT = 2 ** 31 - 1;
/** Ends a test as skipped. */
const SKIP = messageOnly("The run had stopped.");

type Register = (name: string, body: () => Promise<void>, timeout: number) => void;
export interface TestGlobals {
  test: { concurrent: Register & Record<"only" | "skip", Register> };
}

interface CaseEntry {
  id: string;
  skipped?: boolean;
}

/** One suite inside one Jest test file: declares its tests, and follows them through Jest's events. */
export class Session implements TestSide {
  private readonly bodies = new Map<object, CaseEntry>();
  private readonly cases = new Map<TestEntry, CaseEntry>();
  /** Tests that we skipped ourselves. Any other skipped case was filtered out by `.only` or `-t`. */
  private readonly leftOut = new Set<string>();
  private readonly statuses = new Map<string, Status>();
  private plan = { ids: [] as string[], narrowed: false };
  private progress: Progress | undefined;

  constructor(
    private readonly fixture: Fixture,
    private readonly globals: TestGlobals,
    readonly files: readonly string[],
  ) {}

  declare(mode: Mode, id: string, body?: (result: () => Promise<unknown>) => unknown): void {
    const fate = this.fixture.declare(id, { focused: mode === "only", ownBody: body !== undefined });
    const skipped = mode === "skip" || fate !== "run";
    if (skipped) this.leftOut.add(id);
    else this.leftOut.delete(id);
    this.register(id, skipped ? "skip" : mode, (run) =>
      body ? body(async () => (await run.result(id)) ?? Promise.reject(SKIP)) : this.generatedTest(id, run),
    );
  }

  generate(): void {
    for (const id of this.fixture.suite.ids.filter((each) => !this.fixture.declared.has(each))) {
      this.register(id, "run", (run) => this.generatedTest(id, run));
    }
  }

  private register(id: string, mode: Mode, test: (run: SuiteRun) => unknown): void {
    const entry: CaseEntry = { id };
    const body = async (): Promise<void> => {
      try {
        // The first test begins the run. Where it cannot begin, the tests skip and the file fails once.
        await test(await this.fixture.begin(() => this.plan).catch(() => Promise.reject(SKIP)));
      } catch (error) {
        if (error !== SKIP) throw error;
        entry.skipped = true;
      }
    };
    this.bodies.set(body, entry);
    const { concurrent } = this.globals.test;
    (mode === "run" ? concurrent : concurrent[mode])(id, body, NO_TIMEOUT);
  }

  private async generatedTest(id: string, run: SuiteRun): Promise<void> {
    const { result, status, message } = await run.test(id);
    if (!this.statuses.has(id)) this.progress?.add(status);
    this.statuses.set(id, status);
    if (result === "fail") throw messageOnly(message);
    if (result === "skip") throw SKIP;
  }

  /** All tests have been declared. */
  start(state: CircusState): void {
    const running = new Set<string>();
    for (const { test, runs } of testsOf(state)) {
      const entry = this.bodies.get(test.fn);
      if (!entry) continue;
      this.cases.set(test, entry);
      if (runs && !this.leftOut.has(entry.id)) running.add(entry.id);
    }
    // A case inside `describe.skip` does not run either, but must not lift the gate.
    const filtered = state.hasFocusedTests || Boolean(state.testNamePattern);
    const narrowed = filtered && [...this.cases.values()].some(({ id }) => !running.has(id) && !this.leftOut.has(id));
    this.plan = { ids: [...running], narrowed };
    this.progress = new Progress(running.size, (line) => process.stderr.write(`${line}\n`));
    setConcurrency(state, this.fixture.suite.concurrency);
  }

  testDone(test: TestEntry): void {
    if (this.cases.get(test)?.skipped && test.errors.length === 0) markSkipped(test);
  }

  /** Closes and judges the record, after the user's own clean-up. */
  async finish(state: CircusState): Promise<Handover> {
    const statuses = Object.fromEntries(this.statuses);
    const isOwn = (test: TestEntry): boolean => !this.cases.has(test) || !this.statuses.has(test.name);
    const failed = testsOf(state).flatMap(({ test }) => (test.errors.length > 0 && isOwn(test) ? test.name : []));
    try {
      const record = await this.fixture.end(failed);
      if (!record) return { statuses, ended: { kind: "nothing ran" } };
      return { statuses, ended: { kind: "recorded", conclusion: await this.fixture.conclude(record) } };
    } catch (error) {
      return { statuses, ended: { kind: "error", message: messageOf(error) } };
    }
  }
}
