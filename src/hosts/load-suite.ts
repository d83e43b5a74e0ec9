import type { SuiteDefinition } from "../run/suite.js";

const SUITES = {
  acquisition: () => import("./suites/acquisition.js"),
  simulation: () => import("./suites/simulation.js"),
  clues: () => import("./suites/clues.js"),
};

/** The name of a file in suites/, and the `suite` of its records. */
export type SuiteName = keyof typeof SUITES;

export function isSuiteName(name: string): name is SuiteName {
  return Object.hasOwn(SUITES, name);
}

export async function loadSuite(name: SuiteName): Promise<SuiteDefinition> {
  return (await SUITES[name]()).default;
}
