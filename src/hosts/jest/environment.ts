import { writeSync } from "node:fs";
import { join } from "node:path";
import { isPrivacyPeekError, PrivacyPeekError } from "../../core/errors.js";
import { writeFileAtomic } from "../../core/files/write.js";
import { checkPeers } from "../../core/peer-versions.js";
import { importWithJiti } from "../../runner/user-file.js";
import { userFiles } from "../entry-files.js";
import { Fixture } from "../fixture.js";
import { messageOnly } from "./errors.js";
import { addVerdictTest, jestPackage, type CircusEvent, type CircusState } from "./internals.js";
import { isOurReporter } from "./paths.js";
import {
  conclusionOf,
  HANDOVER_FOLDER,
  handoverFile,
  SESSION,
  setupOf,
  type Handover,
  type ProjectSetup,
} from "./protocol.js";
import { Session, type TestGlobals } from "./session.js";

interface Configs {
  globalConfig: { reporters?: [string, unknown][]; testNamePattern?: string };
  projectConfig: { rootDir: string; runner: string; testEnvironmentOptions: Record<string, unknown> };
}

interface Environment {
  global: TestGlobals;
  setup(): Promise<void>;
  teardown(): Promise<void>;
}

type NodeEnvironment = { TestEnvironment: new (configs: Configs, context: unknown) => Environment };

/** A worker outlives a Jest that was killed, and would go on paying for cases that no one reports. */
function orphaned(): void {
  process.kill(process.pid, "SIGKILL");
}

/** An agent that calls `process.exit(0)` ends Jest itself, which must not look like a pass. */
function endedEarly(): void {
  writeSync(2, "\nprivacypeek: the process ended before its cases did. Set PRIVACYPEEK_RESUME=1 to finish the run.\n");
  process.exitCode ||= 1;
}

/** Hands the verdict over, while a failure can still join the tests. `--reporters` drops ours, and then it is printed here. */
function report(setup: ProjectSetup, handover: Handover, { globalConfig }: Configs, state: CircusState): void {
  const folder = globalConfig.reporters?.some(([path]) => isOurReporter(path)) && process.env[HANDOVER_FOLDER];
  // Only the reporter knows whether a `-t` that matched nothing was meant for another project.
  const deferred = folder && handover.ended.kind === "nothing ran";
  const conclusion = deferred ? undefined : conclusionOf(handover.ended, globalConfig.testNamePattern);
  if (conclusion) addVerdictTest(state, setup.name, conclusion, handover);
  if (folder) writeFileAtomic(join(folder, handoverFile(setup.name)), JSON.stringify(handover));
  else process.stderr.write(`\n${conclusion?.text}\n\n`);
}

/** The custom environment. Its test fixture holds the cases, and spins up a sandbox of mocked tools for each. */
export default function PrivacyEnvironment(configs: Configs, context: unknown): Environment {
  checkPeers("privacypeek/jest/config", ["jest"]);
  const { rootDir: root } = configs.projectConfig;
  const setup = setupOf(configs.projectConfig);
  if (!setup) {
    const fix = "Keep the testEnvironmentOptions that privacypeek() returns.";
    throw new PrivacyPeekError("USAGE", "privacypeek's test environment was given no suite.", fix);
  }
  const fixture = new Fixture();
  let session: Session;

  const { TestEnvironment } = jestPackage<NodeEnvironment>("jest-environment-node", configs.projectConfig);
  return new (class extends TestEnvironment {
    override async setup(): Promise<void> {
      await super.setup();
      const rerun = `npx jest --selectProjects ${setup.name} -t {id}`;
      await fixture
        .open(setup.suite, { root, config: setup.options, rerun, importFile: importWithJiti })
        .catch((error: unknown) => Promise.reject(isPrivacyPeekError(error) ? messageOnly(error.message) : error));
      session = new Session(fixture, this.global, userFiles(root, setup.include));
      Reflect.set(this.global, SESSION, session);
      process.once("disconnect", orphaned).once("exit", endedEarly);
    }

    async handleTestEvent({ name, test }: CircusEvent, state: CircusState): Promise<void> {
      if (name === "run_start") session.start(state);
      else if (name === "test_done" && test) session.testDone(test);
      else if (name === "run_finish") report(setup, await session.finish(state), configs, state);
    }

    override async teardown(): Promise<void> {
      process.off("disconnect", orphaned).off("exit", endedEarly);
      await fixture.abandon("Jest ended the run.");
      await super.teardown();
    }
  })(configs, context);
}
