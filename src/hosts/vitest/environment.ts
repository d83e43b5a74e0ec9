import { TEST_BED } from "../current-bed.js";
import { loadSuite } from "../load-suite.js";
import { TestBed } from "../test-bed.js";
import type { ProjectSetup } from "./protocol.js";

/** The custom environment. Its test bed holds the cases, and spins up a sandbox of mocked tools for each. */
export default {
  name: "privacypeek",
  viteEnvironment: "ssr",
  setup(global: object, { suite, options }: Pick<ProjectSetup, "suite" | "options">): { teardown(): Promise<void> } {
    // It loads while the worker waits for its entry file. A failure comes again when the suite is opened.
    loadSuite(suite)
      .then((definition) => definition.preload?.(options))
      .catch(() => {});
    const bed = new TestBed();
    Reflect.set(global, TEST_BED, bed);
    // A worker outlives a Vitest that was killed, and would go on paying for cases that no one reports.
    const orphaned = (): boolean => process.kill(process.pid, "SIGKILL");
    process.once("disconnect", orphaned);
    return {
      async teardown() {
        process.off("disconnect", orphaned);
        await bed.abandon("Vitest ended the run.");
        Reflect.deleteProperty(global, TEST_BED);
      },
    };
  },
};
