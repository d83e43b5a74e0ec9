import { PrivacyPeekError } from "../core/errors.js";
import type { Fixture } from "./fixture.js";

/** Where a custom environment leaves its test fixture, on the global object of the tests. */
export const FIXTURE = Symbol.for("privacypeek.test-fixture");

export function currentFixture(fix: string): Fixture {
  const fixture: Fixture | undefined = Reflect.get(globalThis, FIXTURE);
  if (!fixture) throw new PrivacyPeekError("USAGE", "This test needs privacypeek's test environment.", fix);
  return fixture;
}
