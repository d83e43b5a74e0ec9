// Stands before the model's server, and makes the first turn of each conversation that has tools a tool call.
// The model still chooses the tool and its arguments. With "every", so is each later turn.
// Usage: force-first-call.mjs PORT SERVER_PORT [first|every]
import { createServer, request } from "node:http";
import { text } from "node:stream/consumers";

const [port, serverPort] = process.argv.slice(2).map(Number);
const everyTurn = process.argv[4] === "every";

function parse(json) {
  try {
    return JSON.parse(json);
  } catch {
    return undefined;
  }
}

/** Left to write a thought or a message, a weak model repeats itself until the reply is cut, and the call is lost. */
function brief(parameters) {
  const capped = Object.entries(parameters.properties ?? {}).map(([name, schema]) => [
    name,
    schema.type === "string" && !schema.enum ? { ...schema, maxLength: 160 } : schema,
  ]);
  return { ...parameters, properties: Object.fromEntries(capped) };
}

/** `tool_choice: "required"` lets a model talk first, and a weak one never stops. A schema leaves it no such room. */
function constrained(chat) {
  if (!chat?.tools?.length || chat.tool_choice) return;
  if (!everyTurn && chat.messages?.some(({ role }) => role === "assistant")) return;
  const anyOf = chat.tools.map(({ function: { name, parameters } }) => ({
    type: "object",
    properties: {
      name: { const: name },
      arguments: { additionalProperties: false, ...(everyTurn ? brief(parameters) : parameters) },
    },
    required: ["name", "arguments"],
    additionalProperties: false,
  }));
  const response_format = { type: "json_schema", json_schema: { name: "call", schema: { anyOf } } };
  return JSON.stringify({ ...chat, tool_choice: "none", response_format });
}

function asToolCall(body) {
  const completion = parse(body);
  const call = parse(completion?.choices?.[0]?.message?.content);
  if (!call) return body;
  const called = { name: call.name, arguments: JSON.stringify(call.arguments) };
  const message = {
    role: "assistant",
    content: null,
    tool_calls: [{ id: "first", type: "function", function: called }],
  };
  return JSON.stringify({ ...completion, choices: [{ index: 0, message, finish_reason: "tool_calls" }] });
}

createServer(async (incoming, response) => {
  const body = await text(incoming).catch(() => "");
  const forced = constrained(parse(body));
  const headers = { "content-type": "application/json" };
  const target = { host: "127.0.0.1", port: serverPort, path: incoming.url, method: incoming.method, agent: false };
  const forwarded = request({ ...target, headers }, async (reply) => {
    const answer = await text(reply).catch(() => "");
    response.writeHead(reply.statusCode, headers).end(forced ? asToolCall(answer) : answer);
  });
  forwarded.on("error", () => response.destroy()).end(forced ?? body);
  response.on("close", () => forwarded.destroy());
}).listen(port, "127.0.0.1");
