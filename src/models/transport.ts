import type { OpenAI } from "openai";
import { remembered } from "../core/remembered.js";
import type { Endpoint } from "./chat.js";
import type { Connections, HttpReply, Post } from "./http.js";

type RequestOptions = Parameters<OpenAI["buildRequest"]>[0];
type Limits = Pick<Post, "signals" | "timeout">;
export type Send = (body: Record<string, unknown>, limits: Limits) => Promise<HttpReply>;

const NO_HEADERS = new Map<string, string>();

/** What the `openai` client is told of every exchange, so that it leaves statuses and odd bodies to us. */
function delivered(reply: HttpReply | undefined, error?: unknown): Response {
  return { ok: true, status: 200, headers: NO_HEADERS, reply, error } as unknown as Response;
}

const toolsAsJson = remembered((tools: object) => JSON.stringify(tools));

/** What `JSON.stringify` gives. The tools are most of a request, and the same in each turn of a conversation. */
function asJson(body: Record<string, unknown>): string {
  let fields = "";
  for (const name in body) {
    const value = body[name];
    const json = name === "tools" && Array.isArray(value) ? toolsAsJson(value) : JSON.stringify(value);
    if (json !== undefined) fields += `${fields && ","}${JSON.stringify(name)}:${json}`;
  }
  return `{${fields}}`;
}

/** Loads the client while the host is still collecting its tests. A failure comes again with the first request. */
export function preloadTransport(): void {
  import("openai").catch(() => {});
}

/** Sends chat requests to one endpoint with the `openai` client. It rejects only where no HTTP reply came. */
export async function openTransport({ baseUrl, apiKey }: Endpoint, connections: Connections): Promise<Send> {
  const { OpenAI } = await import("openai");
  const url = new URL(baseUrl);
  // The client's own headers are left out: it fills some from variables that were meant for OpenAI alone.
  const headers = {
    "content-type": "application/json",
    accept: "application/json",
    "accept-encoding": "gzip, br",
    "user-agent": "privacypeek",
    ...(apiKey && { authorization: `Bearer ${apiKey}` }),
    ...(apiKey && isAzure(url) && { "api-key": apiKey }),
  };
  const address = new URL(`${url.pathname.replace(/\/$/, "")}/chat/completions${url.search}`, url).href;

  // Its two hooks for a transport of one's own. The stock ones build headers and an abort timer that we do not use,
  // which was an eighth of an audit's processor time.
  class Client extends OpenAI {
    override async buildRequest({ body, fetchOptions }: RequestOptions): ReturnType<OpenAI["buildRequest"]> {
      const { limits } = fetchOptions as { limits: Limits };
      const req = { method: "POST", body: asJson(body as Record<string, unknown>), limits };
      return { req, url: address, timeout: 0 } as unknown as Awaited<ReturnType<OpenAI["buildRequest"]>>;
    }

    override fetchWithTimeout(_url: unknown, request: unknown): Promise<Response> {
      const { body, limits } = request as { body: string; limits: Limits };
      return connections
        .post(address, { headers, body, signals: limits.signals, timeout: limits.timeout })
        .then(delivered, (error: unknown) => delivered(undefined, error));
    }
  }
  const client = new Client({
    baseURL: url.origin + url.pathname,
    apiKey: "unused",
    adminAPIKey: null,
    organization: null,
    project: null,
    webhookSecret: null,
    logLevel: "off",
    maxRetries: 0,
    // jsdom and happy-dom look like browsers to it.
    dangerouslyAllowBrowser: true,
  });

  return async (body, limits) => {
    const outcome = (await client.chat.completions
      .create(body as unknown as OpenAI.ChatCompletionCreateParamsNonStreaming, { fetchOptions: { limits } as object })
      .asResponse()) as { reply?: HttpReply; error?: unknown };
    if (!outcome.reply) throw outcome.error;
    return outcome.reply;
  };
}

function isAzure(url: URL): boolean {
  return /\.azure(?:-api)?\.(?:com|net|us|cn)$/.test(url.hostname) || url.pathname.includes("/openai/deployments/");
}
