import { privacypeek } from "privacypeek/config";
import { defineConfig } from "vitest/config";
import { BaseSequencer, type TestSpecification } from "vitest/node";

const everyGroup = {
  setupFiles: "test/support/clean-up.ts",
  testTimeout: 180_000,
  hookTimeout: 300_000,
};
const onTheBuild = { ...everyGroup, globalSetup: "test/support/build.ts" };
const HOST_TESTS = "test/integration/{vitest-project,ci-outputs,shards,clues-hosts,simulation-hosts}.test.ts";

const LONGEST_FIRST = ["packaging", "vitest-5", "integration", "unit"];

/** A long file that started late would end the run with one core idle. */
class LongestFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]) {
    const rank = ({ project }: TestSpecification) => LONGEST_FIRST.indexOf(project.name);
    return (await super.sort(files)).sort((a, b) => rank(a) - rank(b));
  }
}

export default defineConfig({
  test: {
    // Most tests wait on a child process, so the default of one core fewer would leave that core idle.
    maxWorkers: "100%",
    sequence: { sequencer: LongestFirst },
    projects: [
      // The keyword agent is scripted and needs no key. docs/method.md gives its figures.
      privacypeek({ agent: "keyword", gate: "cer<=30%" }, { include: ["*.privacy.ts", "{src,test}/**/*.privacy.ts"] }),
      { test: { ...everyGroup, name: "unit", include: ["src/**/*.test.ts"], isolate: false } },
      { test: { ...onTheBuild, name: "integration", include: ["test/integration/*.test.ts"], isolate: false } },
      { test: { ...onTheBuild, name: "packaging", include: ["test/packaging/*.test.ts"] } },
      {
        test: {
          ...onTheBuild,
          name: "vitest-5",
          include: [HOST_TESTS],
          isolate: false,
          env: { TEST_HOST: "vitest-5" },
        },
      },
    ],
  },
});
