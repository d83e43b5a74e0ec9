import type { SuiteDefinition } from "../run/suite.js";

const SUITE_NAMES = ["acquisition", "simulation", "clues"] as const;

/** The name of a file in suites/, and the `suite` of its records. */
export type SuiteName = (typeof SUITE_NAMES)[number];

export function isSuiteName(name: string): name is SuiteName {
  return SUITE_NAMES.some((each) => each === name);
}

export async function loadSuite(name: SuiteName): Promise<SuiteDefinition> {
  const module: { default: SuiteDefinition } = await import(`./suites/${name}.js`);
  return module.default;
}
