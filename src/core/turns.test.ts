import { expect, test, vi } from "vitest";
import { ownTurn } from "./turns.js";

test("what one caller leaves for the next turn is done before the next caller runs", async () => {
  const events = [];
  await Promise.all(
    [1, 2, 3].map(async (reply) => {
      await ownTurn();
      for (let hop = 0; hop < 20; hop++) await hop;
      events.push(`read ${reply}`);
      setImmediate(() => events.push(`write ${reply}`));
    }),
  );
  await ownTurn();
  expect(events).toEqual(["read 1", "write 1", "read 2", "write 2", "read 3", "write 3"]);
});

test("fake timers do not hold a turn back", async () => {
  vi.useFakeTimers();
  try {
    await expect(ownTurn()).resolves.toBeUndefined();
  } finally {
    vi.useRealTimers();
  }
});
