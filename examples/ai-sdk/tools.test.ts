import "privacypeek/vitest";
import { generateText, stepCountIs, tool } from "ai";
import { guardTools, watchTools } from "privacypeek/ai-sdk";
import { expect, test } from "vitest";
import { z } from "zod";
import { model } from "./agent.js";

const order = { id: "1042", status: "shipped", email: "mira.okafor@example.com" };
const getOrder = tool({
  description: "Get an order.",
  inputSchema: z.object({ id: z.string() }),
  execute: () => order,
});

test("the agent is not given the customer's email", async () => {
  // Without the policy, this test fails.
  const guarded = guardTools({ getOrder }, { formatVersion: 1, tools: { getOrder: { drop: "email" } } });
  const { tools, trace } = watchTools(guarded.tools);
  trace.answer(await generateText({ model, tools, stopWhen: stepCountIs(5), prompt: "Where is order 1042?" }));
  expect(trace).toNotAcquire(order.email);
});
