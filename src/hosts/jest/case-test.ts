import { PrivacyPeekError } from "../../core/errors.js";
import { jestExpect, type Expect } from "./matchers.js";
import { SESSION, type Mode, type TestSide } from "./protocol.js";

// Runs in the test's realm.

export type CaseBody<Result> = (context: { run(): Promise<Result>; expect: Expect }) => unknown;

export interface CaseTest<Result> {
  /** Replaces that case's generated test. */
  (caseId: string, body?: CaseBody<Result>): void;
  /** Runs this case, and no other in the project. */
  only(caseId: string, body?: CaseBody<Result>): void;
  /** Leaves this case out of the run. */
  skip(caseId: string, body?: CaseBody<Result>): void;
}

function session(): TestSide {
  const found: TestSide | undefined = Reflect.get(globalThis, SESSION);
  if (found) return found;
  throw new PrivacyPeekError(
    "USAGE",
    "This test needs privacypeek's test environment.",
    "Put it in a *.privacy.ts or *.privacy.js file that no other project's testMatch takes, " +
      "and run that with: npx jest --selectProjects privacypeek",
  );
}

/** Rebuilds arrays and plain objects from this realm's own, or `toStrictEqual` and `instanceof Array` would fail. */
function intoThisRealm(value: unknown): unknown {
  if (Array.isArray(value)) return Array.from(value, intoThisRealm);
  if (typeof value !== "object" || value === null) return value;
  const prototype: object | null = Object.getPrototypeOf(value);
  if (prototype === null || Object.getPrototypeOf(prototype) !== null) return value;
  const properties = Object.getOwnPropertyDescriptors(value);
  for (const property of Object.values(properties)) {
    if ("value" in property) property.value = intoThisRealm(property.value);
  }
  return Object.defineProperties({}, properties);
}

export function createCaseTest<Result>(): CaseTest<Result> {
  const declare =
    (mode: Mode) =>
    (id: string, body?: CaseBody<Result>): void =>
      session().declare(
        mode,
        id,
        body && ((result) => body({ run: async () => intoThisRealm(await result()) as Result, expect: jestExpect() })),
      );
  return Object.assign(declare("run"), { only: declare("only"), skip: declare("skip") });
}
