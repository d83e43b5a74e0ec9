// The part of Jest's results that the reporter reads. It is the same in Jest 29 and 30.

export interface TestResult {
  title: string;
  status: string;
  failureMessages: string[];
}

export interface FileResult {
  testFilePath: string;
  testResults: TestResult[];
  failureMessage?: string | null;
  testExecError?: unknown;
}

export interface ProjectConfig {
  rootDir: string;
  runner: string;
  testEnvironmentOptions: Record<string, unknown>;
}

export interface GlobalConfig {
  testNamePattern?: string;
}

export function hasRun({ status }: TestResult): boolean {
  return status === "passed" || status === "failed";
}
