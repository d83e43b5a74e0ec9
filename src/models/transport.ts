import type { Endpoint } from "./chat.js";
import { type Connections, failure, type HttpReply } from "./http.js";

interface Limits {
  signals: readonly AbortSignal[];
  /** Milliseconds for the whole exchange. With none, only a signal ends it. */
  timeout: number | undefined;
}

export type Send = (path: string, body: object, limits: Limits) => Promise<HttpReply>;

/** A longer timer overflows, and fires at once. */
const LONGEST_TIMER = 2 ** 31 - 1;

/** Sends requests to one endpoint. It rejects only where no HTTP reply came. */
export function transportTo({ baseUrl, apiKey }: Endpoint, connections: Connections): Send {
  const base = new URL(baseUrl);
  const headers = {
    "content-type": "application/json",
    accept: "application/json",
    "accept-encoding": "gzip, br",
    "user-agent": "privacypeek",
    ...(apiKey && { authorization: `Bearer ${apiKey}` }),
    ...(apiKey && isAzure(base) && { "api-key": apiKey }),
  };
  const prefix = base.origin + base.pathname.replace(/\/$/, "");
  const urls = new Map<string, URL>();

  return async (path, body, { signals, timeout }) => {
    const timer = timeout ? AbortSignal.timeout(Math.min(timeout, LONGEST_TIMER)) : undefined;
    const post = { headers, body: JSON.stringify(body), signals: timer ? [...signals, timer] : signals };
    const url = urls.get(path) ?? new URL(prefix + path + base.search);
    urls.set(path, url);
    try {
      return await connections.post(url, post);
    } catch (error) {
      throw timer?.aborted ? failure("NO_REPLY", `no reply in ${Number(timeout) / 1000} s`) : error;
    }
  };
}

function isAzure(url: URL): boolean {
  return /\.azure(?:-api)?\.(?:com|net|us|cn)$/.test(url.hostname) || url.pathname.includes("/openai/deployments/");
}
