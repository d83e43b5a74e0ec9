import { createServer, type IncomingHttpHeaders, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";

export interface SeenMessage {
  role: string;
  content: string | null;
  tool_calls?: { id: string; type: string; function: { name: string; arguments: string } }[];
  tool_call_id?: string;
  [field: string]: any;
}

/** The parsed body of a request, with where it came and how. */
export interface SeenRequest {
  model: string;
  messages: SeenMessage[];
  tools?: { type: string; function: { name: string; description: string; parameters: any } }[];
  /** The body alone, as it was sent. */
  body: Record<string, any>;
  headers: IncomingHttpHeaders;
  path: string;
  /** How many requests came before this one. */
  index: number;
  [field: string]: any;
}

export interface ScriptedReply {
  text?: string | null;
  /** `args` is sent as JSON; a string is sent as it stands. */
  toolCalls?: { name: string; args?: unknown; id?: string }[];
  /** For each generated token, its alternatives' log-probabilities. One table alone stands for the first token. */
  logprobs?: Record<string, number> | Record<string, number>[];
  /** Laid over the assistant message, for odd shapes and providers' own fields. */
  message?: Record<string, unknown>;
  finishReason?: string | null;
  /** By default, a token for every four characters. With null, none is reported. */
  usage?: { prompt_tokens: number; completion_tokens: number } | null;
}

/** A body that is neither text nor bytes is sent as JSON. */
export interface RawReply {
  status: number;
  headers?: Record<string, string>;
  body?: unknown;
}

export type ServerReply = string | ScriptedReply | RawReply | { reset: true } | { hang: true };
export type ModelHandler = (request: SeenRequest) => ServerReply | Promise<ServerReply>;

export interface ModelServer {
  /** The base address, ending in /v1. */
  url: string;
  requests: SeenRequest[];
  /** Rejects with the first error that the handler threw, so that a failed `expect` in it is not lost. */
  close(): Promise<void>;
}

/** An error in OpenAI's shape. */
export function apiError(status: number, message: string, code?: string, headers?: Record<string, string>): RawReply {
  return { status, headers, body: { error: { message, type: code ?? "error", param: null, code: code ?? null } } };
}

/** An OpenAI-compatible server on loopback, whose replies the handler decides. */
export async function startModelServer(handler: ModelHandler): Promise<ModelServer> {
  const requests: SeenRequest[] = [];
  const thrown: unknown[] = [];

  async function serve(incoming: IncomingMessage, response: ServerResponse, text: string) {
    const body = text ? JSON.parse(text) : {};
    const request = { ...body, body, headers: incoming.headers, path: incoming.url, index: requests.length };
    requests.push(request);
    const given = await handler(request);
    const reply = typeof given === "string" ? { text: given } : given;
    if ("hang" in reply) return;
    if ("reset" in reply) incoming.socket.resetAndDestroy();
    else send(response, "status" in reply ? reply : { status: 200, body: completion(request, reply, text.length) });
  }

  const server = createServer({ keepAliveTimeout: 60_000 }, (incoming, response) => {
    const chunks: Buffer[] = [];
    incoming.on("data", (chunk) => chunks.push(chunk));
    incoming.on("end", () =>
      serve(incoming, response, Buffer.concat(chunks).toString()).catch((error) => {
        thrown.push(error);
        send(response, apiError(400, `The test's handler threw: ${error}`));
      }),
    );
  });
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  server.unref();

  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`,
    requests,
    async close() {
      const closed = new Promise((resolve) => server.close(resolve));
      server.closeAllConnections();
      await closed;
      if (thrown.length > 0) throw thrown[0];
    },
  };
}

function send(response: ServerResponse, { status, headers, body = "" }: RawReply) {
  response.statusCode = status;
  for (const [name, value] of Object.entries({ "content-type": "application/json", ...headers })) {
    response.setHeader(name, value);
  }
  response.end(typeof body === "string" || body instanceof Uint8Array ? body : JSON.stringify(body));
}

function completion(request: SeenRequest, reply: ScriptedReply, promptLength: number) {
  const calls = reply.toolCalls?.map(({ name, args = {}, id }, position) => ({
    id: id ?? `call_${request.messages.length}_${position}`,
    type: "function",
    function: { name, arguments: typeof args === "string" ? args : JSON.stringify(args) },
  }));
  const tokens = [reply.logprobs ?? []].flat().map((table) => {
    const top = Object.entries(table).map(([token, logprob]) => ({ token, logprob }));
    top.sort((a, b) => b.logprob - a.logprob);
    return { ...top[0], top_logprobs: top };
  });
  const message = {
    role: "assistant",
    content: reply.text ?? (tokens.map(({ token }) => token).join("") || null),
    ...(calls?.length ? { tool_calls: calls } : {}),
    ...reply.message,
  };
  const {
    finishReason = calls?.length ? "tool_calls" : "stop",
    usage = {
      prompt_tokens: Math.ceil(promptLength / 4),
      completion_tokens: Math.ceil(JSON.stringify(message).length / 4),
    },
  } = reply;
  const logprobs = request.logprobs && tokens.length > 0 ? { content: tokens } : null;
  return {
    id: `chatcmpl-${request.index}`,
    object: "chat.completion",
    model: request.model,
    choices: [{ index: 0, message, logprobs, finish_reason: finishReason }],
    ...(usage && { usage: { ...usage, total_tokens: usage.prompt_tokens + usage.completion_tokens } }),
  };
}
