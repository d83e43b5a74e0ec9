import { TEST_BED } from "../current-bed.js";
import { TestBed } from "../test-bed.js";

/** The custom environment. Its test bed holds the cases, and spins up a sandbox of mocked tools for each. */
export default {
  name: "privacypeek",
  viteEnvironment: "ssr",
  setup(global: object): { teardown(): Promise<void> } {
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
