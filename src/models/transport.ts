import type { OpenAI } from "openai";
import type { Endpoint } from "./chat.js";
import type { Connections, HttpReply, Post } from "./http.js";

type RequestOptions = Parameters<OpenAI["buildRequest"]>[0];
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
  const address = new URL(`${url.pathname.replace(/\/$/, "")}/chat/completions${url.search}`, url).href;

  // Its two hooks for a transport of one's own. The stock ones build headers and an abort timer that we do not use,
  // which was an eighth of an audit's processor time.
  class Client extends OpenAI {
    override async buildRequest({ body, fetchOptions }: RequestOptions): ReturnType<OpenAI["buildRequest"]> {
      const req = { ...fetchOptions, method: "POST", body: JSON.stringify(body) };
      return { req, url: address, timeout: 0 } as unknown as Awaited<ReturnType<OpenAI["buildRequest"]>>;
    }

    override async fetchWithTimeout(_url: unknown, request: unknown): Promise<Response> {
      const { body, limits } = request as { body: string; limits: Limits };
      const outcome = await connections.post(address, { headers, body, ...limits }).then(
        (reply) => ({ reply }),
        (error: unknown) => ({ error }),
      );
      return { ...DELIVERED, ...outcome } as unknown as Response;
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
