import { brotliDecompressSync, unzipSync } from "node:zlib";
import type { Dispatcher } from "undici";
import { messageOf } from "../core/errors.js";
import { ownTurn } from "../core/turns.js";
import { proxyFor } from "./proxy.js";
import { onAbort, throwIfAborted } from "./waiting.js";

export interface HttpReply {
  status: number;
  headers: Record<string, string | string[] | undefined>;
  text: string;
}

type RawReply = Omit<HttpReply, "text"> & { chunks: Buffer[] };

export interface Post {
  headers: Record<string, string>;
  body: string;
  signals: readonly AbortSignal[];
}

const MAX_REPLY_BYTES = 64 * 1024 * 1024;
const MAX_REDIRECTS = 5;
const REDIRECTS = new Set([301, 302, 307, 308]);
const CONNECT = { timeout: 5000 };
const ABORTED = new Error("The request was aborted.");
const utf8 = new TextDecoder();

/** Posts over kept-alive connections, through the proxy that the environment names. */
export class Connections {
  private readonly dispatchers = new Map<string, Promise<Dispatcher>>();

  /** Follows a redirect only within the origin: neither the key nor the prompt may go anywhere else. */
  async post(url: URL, post: Post, redirects = 0): Promise<HttpReply> {
    let dispatcher = this.dispatchers.get(url.origin);
    if (!dispatcher) this.dispatchers.set(url.origin, (dispatcher = dispatcherFor(url)));
    const reply = await exchange(await dispatcher, url, post).then(decoded, proxyRefusal);
    await ownTurn();
    const { location } = reply.headers;
    const next = location && REDIRECTS.has(reply.status) && URL.parse(String(location), url.href);
    return next && next.origin === url.origin && redirects < MAX_REDIRECTS
      ? this.post(next, post, redirects + 1)
      : reply;
  }

  close(): void {
    for (const dispatcher of this.dispatchers.values()) dispatcher.then((each) => each.destroy()).catch(() => {});
    this.dispatchers.clear();
  }
}

export function failure(code: string, message: string): Error {
  return Object.assign(new Error(message), { code });
}

async function dispatcherFor(url: URL): Promise<Dispatcher> {
  // undici's EnvHttpProxyAgent knows neither ALL_PROXY nor an address range in NO_PROXY.
  const uri = proxyFor(url);
  if (!uri) {
    // Where undici 7 keeps it. The package's index takes four times as long to load, and replaces the global dispatcher.
    const { default: Agent } = await import("undici/lib/dispatcher/agent.js");
    return new Agent({ connect: CONNECT, maxResponseSize: MAX_REPLY_BYTES });
  }
  if (!/^https?:$/.test(URL.parse(uri)?.protocol ?? "")) {
    throw failure("BAD_PROXY", "the proxy's address is not an http or https one");
  }
  const { ProxyAgent } = await import("undici");
  // Many proxies tunnel only to port 443, so plain HTTP is forwarded.
  return new ProxyAgent({ uri, proxyTunnel: false, proxyTls: CONNECT, maxResponseSize: MAX_REPLY_BYTES });
}

/** `dispatch` takes a fraction of the CPU time of `fetch`. Its own timeouts are off, so that the signals decide. */
function exchange(dispatcher: Dispatcher, url: URL, { headers, body, signals }: Post): Promise<RawReply> {
  return new Promise((resolve, reject) => {
    throwIfAborted(signals);
    const reply: RawReply = { status: 0, headers: {}, chunks: [] };
    let request: Dispatcher.DispatchController | undefined;
    const forget = onAbort(signals, (reason) => {
      // First, because a request can be aborted only once it is connected, and a proxy may never answer.
      reject(reason);
      request?.abort(ABORTED);
    });
    // The headers are copied, because the proxy agent adds its own to them.
    const target = { origin: url.origin, path: url.pathname + url.search, headers: { ...headers } };
    dispatcher.dispatch(
      { ...target, method: "POST", body, headersTimeout: 0, bodyTimeout: 0 },
      {
        onRequestStart(controller) {
          request = controller;
          if (signals.some(({ aborted }) => aborted)) controller.abort(ABORTED);
        },
        onResponseStart: (_, status, given) => void Object.assign(reply, { status, headers: given }),
        onResponseData: (_, chunk) => void reply.chunks.push(chunk),
        onResponseEnd() {
          forget();
          resolve(reply);
        },
        onResponseError(_, error) {
          forget();
          reject(error);
        },
      },
    );
  });
}

function decoded({ status, headers, chunks }: RawReply): HttpReply {
  return { status, headers, text: utf8.decode(unpacked(Buffer.concat(chunks), headers["content-encoding"])) };
}

function unpacked(bytes: Uint8Array, encoding: unknown): Uint8Array {
  // Some gateways compress without saying so, and others unpack the body but leave the header.
  const gzipped = bytes[0] === 0x1f && bytes[1] === 0x8b;
  if (!gzipped && (!/^(?:br|deflate)$/i.test(String(encoding)) || bytes[0] === 0x7b)) return bytes;
  try {
    const unpack = !gzipped && /br/i.test(String(encoding)) ? brotliDecompressSync : unzipSync;
    return unpack(bytes, { maxOutputLength: MAX_REPLY_BYTES });
  } catch {
    throw failure("BAD_BODY", "the compressed reply is damaged, or unpacks to more than 64 MiB");
  }
}

/** undici reports a proxy's own status as an error, where we judge it like any other status. */
function proxyRefusal(error: unknown): HttpReply {
  const status = /^Proxy [^(]*\((\d{3})\)/.exec(messageOf(error))?.[1];
  if (!status) throw error;
  return { status: Number(status), headers: {}, text: "The proxy refused the connection." };
}
