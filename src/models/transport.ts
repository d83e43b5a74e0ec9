import type { OpenAI } from "openai";
import type { Endpoint } from "./chat.js";
import type { Connections, HttpReply, Post } from "./http.js";

type Limits = Pick<Post, "signals" | "timeout">;
export type Send = (body: Record<string, unknown>, limits: Limits) => Promise<HttpReply>;

/** What the `openai` client is told of every exchange, so that it leaves statuses and odd bodies to us. */
const DELIVERED = { ok: true, status: 200, headers: new Map<string, string>() };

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
  const fetch = (address: string, { body, limits }: { body: string; limits: Limits }): Promise<object> =>
    connections.post(address, { headers, body, ...limits }).then(
      (reply) => ({ ...DELIVERED, reply }),
      (error: unknown) => ({ ...DELIVERED, error }),
    );
  const client = new OpenAI({
    baseURL: url.origin + url.pathname,
    defaultQuery: Object.fromEntries(url.searchParams),
    apiKey: "unused",
    adminAPIKey: null,
    organization: null,
    project: null,
    webhookSecret: null,
    logLevel: "off",
    maxRetries: 0,
    // jsdom and happy-dom look like browsers to it.
    dangerouslyAllowBrowser: true,
    fetch: fetch as unknown as OpenAI["fetch"],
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
