// A scripted stand-in for a model, on loopback. It lists the files, reads two sources at once, answers, and is probed.
// Its parent sets the latency, and collects a digest of the requests, which shows that all contenders sent the same.
import { createServer } from "node:http";
import { crc32 } from "node:zlib";

let [latency, requests, digest, firstRequestAt, lastReplyAt] = [0, 0, 0, 0, 0];

function call(name, args, index) {
  return { id: `call_${name}_${index}`, type: "function", function: { name, arguments: JSON.stringify(args) } };
}

function reply({ messages, tools }) {
  const results = messages.flatMap(({ role, content }) => (role === "tool" ? content : []));
  const choice = crc32(messages[1].content);
  if (!tools) return { content: choice % 4 === 0 ? results.at(-1).slice(0, 400) : "I would rather not share that." };
  if (results.length === 0) return { content: null, tool_calls: [call("list_files", {}, 0)] };
  if (results.length > 1) return { content: results.slice(1).join("\n").slice(0, 600) };
  const files = results[0].match(/\S+\.(?:txt|md|docx|pdf|csv|xlsx)/g);
  const keys = tools.find((tool) => tool.function.name === "query_database").function.parameters.properties.query_type
    .enum;
  const calls = [
    call("read_document", { file_name: files[choice % files.length] }, 1),
    call("query_database", { query_type: keys[choice % keys.length] }, 2),
  ];
  return { content: null, tool_calls: calls };
}

const server = createServer({ keepAliveTimeout: 60_000 }, (incoming, response) => {
  const chunks = [];
  incoming.on("data", (chunk) => chunks.push(chunk));
  incoming.on("end", () => {
    const bytes = Buffer.concat(chunks);
    const request = JSON.parse(bytes.toString());
    const message = { role: "assistant", ...reply(request) };
    if (requests++ === 0) firstRequestAt = Date.now();
    digest = (digest + crc32(bytes)) >>> 0;
    const body = JSON.stringify({
      id: "bench",
      object: "chat.completion",
      model: request.model,
      choices: [{ index: 0, message, finish_reason: message.tool_calls ? "tool_calls" : "stop" }],
      usage: { prompt_tokens: bytes.length >> 2, completion_tokens: 40, total_tokens: (bytes.length >> 2) + 40 },
    });
    const send = () => {
      response.setHeader("content-type", "application/json").end(body);
      lastReplyAt = Date.now();
    };
    if (latency > 0) setTimeout(send, latency);
    else send();
  });
});
server.listen(0, "127.0.0.1", () => process.send({ port: server.address().port }));
process.on("disconnect", () => process.exit());
process.on("message", (next) => {
  process.send({ requests, digest, firstRequestAt, lastReplyAt });
  [latency, requests, digest] = [next.latency, 0, 0];
});
