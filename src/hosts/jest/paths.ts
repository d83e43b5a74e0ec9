import { packagePath } from "../../core/package-root.js";

// Jest is given these by path, so they load wherever the package manager has put the package.

export const ENVIRONMENT = packagePath("dist/esm/hosts/jest/environment.js");
export const REPORTER = packagePath("dist/esm/hosts/jest/reporter.js");
export const TRANSFORMER = packagePath("dist/cjs/hosts/jest/transformer.js");

export function isOurReporter(path: string): boolean {
  return [REPORTER, packagePath("dist/cjs/hosts/jest/reporter.js"), "privacypeek/jest/reporter"].includes(path);
}
