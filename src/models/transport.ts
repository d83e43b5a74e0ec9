import type { APIPromise, OpenAI } from "openai";
import { remembered } from "../core/remembered.js";
import type { Endpoint } from "./chat.js";
import type { Connections, HttpReply, Post } from "./http.js";

type Limits = Pick<Post, "signals" | "timeout">;
export type Send = (body: Record<string, unknown>, limits: Limits) => Promise<HttpReply>;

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

  // The stock `request` retries, reads the body and judges the status by its own rules, where we must mend what
  // endpoints really send. It also builds headers, timers and log lines for each request, which we do not use.
  class Client extends OpenAI {
    override request<Reply>(options: Parameters<OpenAI["request"]>[0]): APIPromise<Reply> {
      const reply = Promise.resolve(options).then(({ body, fetchOptions }) => {
        const { signals, timeout } = fetchOptions as Limits;
        return connections.post(address, { headers, body: asJson(body as Record<string, unknown>), signals, timeout });
      });
      return reply as unknown as APIPromise<Reply>;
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

  return (body, limits) =>
    client.chat.completions.create(body as unknown as OpenAI.ChatCompletionCreateParamsNonStreaming, {
      fetchOptions: limits as object,
    }) as unknown as Promise<HttpReply>;
}

function isAzure(url: URL): boolean {
  return /\.azure(?:-api)?\.(?:com|net|us|cn)$/.test(url.hostname) || url.pathname.includes("/openai/deployments/");
}
