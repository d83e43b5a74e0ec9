import "privacypeek/vitest";
import { Agent, Runner, tool } from "@openai/agents";
import { guardTools, watchTools } from "privacypeek/openai-agents";
import { expect, test } from "vitest";
import { z } from "zod";
import { model } from "./agent.js";

const order = { id: "1042", status: "shipped", email: "mira.okafor@example.com" };
const parameters = z.object({ id: z.string() });
const getOrder = tool({ name: "getOrder", description: "Get an order.", parameters, execute: () => order });

test("the agent is not given the customer's email", async () => {
  // Without the policy, this test fails.
  const guarded = guardTools([getOrder], { formatVersion: 1, tools: { getOrder: { drop: "email" } } });
  const { tools, trace } = watchTools(guarded.tools);
  const agent = new Agent({ name: "Support", model, tools });
  trace.answer(await new Runner({ tracingDisabled: true }).run(agent, "Where is order 1042?"));
  expect(trace).toNotAcquire(order.email);
});
