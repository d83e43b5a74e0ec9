import { setImmediate } from "node:timers/promises";

// Taken once: a turn that a test's fake timers never gave would hold up all later ones.
const nextTurn: () => Promise<void> = setImmediate;
let last: Promise<void> = Promise.resolve();

/**
 * Resolves in a turn of the event loop that no other caller shares, in the order of calling. Sockets are written between
 * turns, so where many replies arrive at once, each case's next request leaves without waiting for the other cases' work.
 */
export function ownTurn(): Promise<void> {
  return (last = last.then(nextTurn).then(nextTurn));
}
