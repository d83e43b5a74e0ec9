import { PrivacyPeekError } from "../core/errors.js";
import { someOf } from "../core/text/wording.js";

/** What a user's function gave in place of an agent. `example` is what it should return. */
export function notAnAgent(adapter: string, example: string): PrivacyPeekError {
  return new PrivacyPeekError("AGENT", `The function given to ${adapter} returned no agent.`, `Return ${example}.`);
}

export function awaitsPerson(): PrivacyPeekError {
  const fix = "Nobody is there during an audit: build the agent without approvals and interrupts for it.";
  return new PrivacyPeekError("AGENT", "The agent stopped to wait for a person.", fix);
}

/** Passing over a tool whose returns never come by would make a trace look clean, and a policy look enforced. */
export function refuseUnseen(caller: string, unseen: readonly string[]): void {
  if (unseen.length === 0) return;
  throw new PrivacyPeekError(
    "USAGE",
    `${caller} cannot see what these tools return, for they are run elsewhere: ${someOf(unseen)}.`,
    `Leave them out of ${caller}, and give them to the agent beside the tools that it returns.`,
  );
}
