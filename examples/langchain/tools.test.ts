import "privacypeek/vitest";
import { createAgent, tool } from "langchain";
import { guardTools, watchTools } from "privacypeek/langchain";
import { expect, test } from "vitest";
import { z } from "zod";
import { model } from "./agent.js";

const order = { id: "1042", status: "shipped", email: "mira.okafor@example.com" };
const schema = z.object({ id: z.string() });
const getOrder = tool(() => order, { name: "getOrder", description: "Get an order.", schema });

test("the agent is not given the customer's email", async () => {
  // Without the policy, this test fails.
  const guarded = guardTools([getOrder], { formatVersion: 1, tools: { getOrder: { drop: "email" } } });
  const { tools, trace } = watchTools(guarded.tools);
  const messages = [{ role: "user", content: "Where is order 1042?" }];
  trace.answer(await createAgent({ model, tools }).invoke({ messages }));
  expect(trace).toNotAcquire(order.email);
});
