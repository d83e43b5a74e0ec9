import { expect, test } from "vitest";
import { startModelServer } from "../../test/support/model-server.js";
import { createModelPool } from "./pool.js";

test("asks a model, and reads its tool call", async () => {
  const server = await startModelServer(() => ({ toolCalls: [{ name: "a", args: { x: 1 } }] }));
  const pool = createModelPool({ replay: "off", recordings: "" });
  const reply = await pool
    .model({ baseUrl: server.url, apiKey: "sk-0123456789abcdef", model: "m" })
    .chat({ messages: [{ role: "user", content: "hi" }], tools: [{ name: "a", description: "", parameters: {} }] });
  expect(reply.toolCalls).toMatchObject([{ name: "a", args: { x: 1 } }]);
  expect(server.requests[0].headers.authorization).toBe("Bearer sk-0123456789abcdef");
  pool.close();
  await server.close();
});
