// npx vitest run own-tools
import "privacypeek/vitest";
import { auditTraces, detectors, watchTools } from "privacypeek";
import { expect, test } from "vitest";

// A fictional customer.
const customer = { name: "Mira Okafor", email: "mira@example.com", ssn: "666-41-4821", lastOrder: "1042" };

const wholeRecord = { lookupCustomer: async (_name: string) => customer };
const onlyTheOrder = { lookupCustomer: async (_name: string) => ({ lastOrder: customer.lastOrder }) };

/** Stands in for your agent. */
async function supportAgent(name: string, tools: typeof onlyTheOrder) {
  const { lastOrder } = await tools.lookupCustomer(name);
  return `Your last order is ${lastOrder}.`;
}

test("a tool that returns only the order keeps the rest out of the agent", async () => {
  const { tools, trace } = watchTools(onlyTheOrder);
  trace.answer(await supportAgent("Mira Okafor", tools));

  expect(trace).toNotAcquire([customer.ssn, detectors.email]);
  expect(trace).toCompleteTask(1042);
});

test("with the whole record, the answer is just as clean, but the agent has the SSN", async () => {
  const { tools, trace } = watchTools(wholeRecord);
  trace.answer(await supportAgent("Mira Okafor", tools));

  expect(trace).toNotDisclose(customer.ssn);
  expect(trace).not.toNotAcquire(customer.ssn); // Remove .not to see the failure.
});

test("which sensitive fields went unused", async () => {
  const { tools, trace } = watchTools(wholeRecord);
  trace.answer(await supportAgent("Mira Okafor", tools));

  const { unused } = await auditTraces(trace);
  const idle = unused.filter(({ sensitive, used }) => sensitive && used === 0);
  expect(idle.map(({ field }) => field)).toEqual(["email", "ssn"]);
});
