import type { SuiteDefinition } from "../run/suite.js";

/** The name of a file in suites/, and the `suite` of its records. */
export type SuiteName = "acquisition" | "simulation" | "clues";

export async function loadSuite(name: SuiteName): Promise<SuiteDefinition> {
  const module: { default: SuiteDefinition } = await import(`./suites/${name}.js`);
  return module.default;
}
