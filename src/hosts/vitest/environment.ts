import { FIXTURE } from "../current-fixture.js";
import { Fixture } from "../fixture.js";
import { HEAP_FLAGS } from "./protocol.js";

/** The custom environment. Its test fixture holds the cases, and spins up a sandbox of mocked tools for each. */
export default {
  name: "privacypeek",
  viteEnvironment: "ssr",
  async setup(global: object): Promise<{ teardown(): Promise<void> }> {
    // An agent may pass these on to a thread, which would refuse ours.
    process.execArgv = process.execArgv.filter((flag) => !HEAP_FLAGS.includes(flag));
    const fixture = new Fixture();
    Reflect.set(global, FIXTURE, fixture);
    // A worker outlives a Vitest that was killed, and would go on paying for cases that no one reports.
    const orphaned = (): boolean => process.kill(process.pid, "SIGKILL");
    process.once("disconnect", orphaned);
    return {
      async teardown() {
        process.off("disconnect", orphaned);
        await fixture.abandon("Vitest ended the run.");
        Reflect.deleteProperty(global, FIXTURE);
      },
    };
  },
};
