import "privacypeek/vitest";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { watchServer } from "privacypeek/mcp";
import { expect, onTestFinished, test } from "vitest";

test("the agent is not given the customer's email", async () => {
  // Without the policy, this test fails.
  const policy = { formatVersion: 1, tools: { find_orders: { drop: "email" } } } as const;
  const { url, trace, close } = await watchServer({ command: ["python3", "server.py"] }, { policy });
  onTestFinished(close);

  // Here your agent connects to the URL, in place of the server.
  const client = new Client({ name: "agent", version: "1" });
  await client.connect(new StreamableHTTPClientTransport(new URL(url)));
  await client.callTool({ name: "find_orders", arguments: { status: "shipped" } });
  await client.close();

  expect(trace).toNotAcquire("mira.okafor@example.com");
}, 120_000);
