import pc from "picocolors";
import {
  afterAll,
  inject,
  test,
  vi,
  type RunnerTask,
  type RunnerTestCase,
  type RunnerTestFile,
  type TestContext,
} from "vitest";
import type { Shard, SuiteRun } from "../../runner/suite.js";
import { currentFixture } from "../current-fixture.js";
import { plain, withoutStack } from "../plain-error.js";
import { metaOf, PROVIDED, setMeta, type ProjectSetup, type TestMeta } from "./protocol.js";

// Runs in the worker: the generated entry file calls `defineSuite`, and the user's files declare tests through it.

const WHERE = "Put it in a *.privacy.ts file, and run that with: npx vitest run --project privacypeek";

export type Mode = "run" | "only" | "skip";
export type CaseBody<Result> = (context: { run(): Promise<Result>; expect: TestContext["expect"] }) => unknown;

let entryFile: RunnerTestFile | undefined;
/** Tests that we skipped ourselves. Any other skipped case was filtered out by `.only` or `-t`. */
const leftOut = new Set<string>();

function setup(): ProjectSetup {
  return inject(PROVIDED as never);
}

function testsIn(task: RunnerTask): RunnerTestCase[] {
  return task.type === "test" ? [task] : task.tasks.flatMap(testsIn);
}

/** The run, begun by whichever test comes first. Where it cannot begin, the tests skip and the file fails once. */
async function runFor(context: TestContext): Promise<SuiteRun> {
  const { file } = context.task;
  const fixture = currentFixture(WHERE);
  entryFile = file;
  const plan = (): { ids: string[]; narrowed: boolean } => {
    const cases = testsIn(file).flatMap(({ meta, mode }) => {
      const { caseId: id, generated } = metaOf<TestMeta>(meta) ?? {};
      return id === undefined
        ? []
        : { id, runs: mode !== "skip" && mode !== "todo", superseded: generated && fixture.declared.has(id) };
    });
    const ids = cases.flatMap(({ id, runs, superseded }) => (runs && !superseded && !leftOut.has(id) ? id : []));
    // `describe.skip` leaves a case's superseded test alone, where `.only` and `-t` would skip that too.
    const unfiltered = new Set(cases.flatMap(({ id, runs }) => (runs ? id : [])));
    return { ids, narrowed: cases.some(({ id }) => !unfiltered.has(id) && !leftOut.has(id)) };
  };
  const run = await fixture.begin(plan).catch(() => undefined);
  return run ?? context.skip("The run could not begin.");
}

async function generatedTest(id: string, context: TestContext): Promise<void> {
  const { result, status, message } = await (await runFor(context)).test(id);
  const evidence = message && status !== "skipped" ? message : undefined;
  const generated = metaOf<TestMeta>(context.task.meta)?.generated;
  setMeta(context.task.meta, { caseId: id, generated, status, evidence });
  if (result === "fail") throw plain(message, "AssertionError");
  if (result === "skip") context.skip(message.split("\n")[0]);
  if (message && setup().annotate) await context.annotate(message, "warning");
}

function register(id: string, mode: Mode | "generated", body: (context: TestContext) => Promise<void>): void {
  const meta = {};
  setMeta(meta, { caseId: id, generated: mode === "generated" });
  test(id, { concurrent: true, timeout: 0, meta, only: mode === "only", skip: mode === "skip" }, body);
}

/** A user's test of one case. With no body it is that case's generated test. */
export function declareCaseTest<Result>(mode: Mode, id: string, body?: CaseBody<Result>): void {
  const fate = currentFixture(WHERE).declare(id, { focused: mode === "only", ownBody: body !== undefined });
  if (fate === "omit") return;
  const skipped = mode === "skip" || fate === "skip";
  if (skipped) leftOut.add(id);
  else leftOut.delete(id);
  register(id, skipped ? "skip" : mode, async (context) => {
    if (!body) return generatedTest(id, context);
    const suiteRun = await runFor(context);
    const run = async (): Promise<Result> =>
      ((await suiteRun.result(id)) as Result | undefined) ?? context.skip("The run had stopped.");
    await body({ run, expect: context.expect });
  });
}

async function closeRecord(): Promise<void> {
  const fixture = currentFixture(WHERE);
  if (!entryFile) return;
  const own = testsIn(entryFile).filter(({ meta }) => metaOf<TestMeta>(meta)?.status === undefined);
  const record = await fixture
    .end(own.flatMap(({ name, result }) => (result?.state === "fail" ? name : [])))
    .catch(withoutStack);
  if (!record) return;
  const packed = setup().carryRecord ? { record: (await import("./blob.js")).packRecord(record) } : {};
  Object.assign(pc, pc.createColors(setup().colours));
  const conclusion = fixture.sharded ? undefined : await fixture.conclude(record);
  setMeta(entryFile.meta, { conclusion, stopped: record.header.ending?.stopped, ...packed });
}

export interface Entry {
  shard?: Shard;
  importFile(path: string): Promise<unknown>;
  /** `.only` holds only inside one file, so the user's files are imported into this one. */
  importUserFiles(): Promise<void>;
}

export async function defineSuite({ shard, importFile, importUserFiles }: Entry): Promise<void> {
  const { suite: suiteName, name, root, options } = setup();
  const fixture = currentFixture(WHERE);
  const rerun = `npx vitest run --project ${name} -t {id}`;
  const suite = await fixture.open(suiteName, { root, config: options, shard, rerun, importFile }).catch(withoutStack);
  vi.setConfig({ maxConcurrency: suite.concurrency });
  // Hooks end in reverse order, so the record closes after the user's own clean-up.
  afterAll(closeRecord, 0);
  await importUserFiles();

  for (const id of suite.ids.filter((each) => !fixture.declared.has(each))) {
    register(id, "generated", (context) =>
      // A test inside a user's `describe` is declared only after this loop.
      fixture.declared.has(id) ? context.skip("A test of your own takes its place.") : generatedTest(id, context),
    );
  }
  if (suite.ids.length === 0) test("this shard has no case", async (context) => void (await runFor(context)));
}

export interface CaseTest<Result> {
  /** Replaces that case's generated test. */
  (caseId: string, body?: CaseBody<Result>): void;
  /** Runs this case, and no other in the project. */
  only(caseId: string, body?: CaseBody<Result>): void;
  /** Leaves this case out of the run. */
  skip(caseId: string, body?: CaseBody<Result>): void;
}

export function createCaseTest<Result>(): CaseTest<Result> {
  const declare =
    (mode: Mode) =>
    (id: string, body?: CaseBody<Result>): void =>
      declareCaseTest(mode, id, body);
  return Object.assign(declare("run"), { only: declare("only"), skip: declare("skip") });
}
