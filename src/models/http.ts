import http, { type Agent, type IncomingHttpHeaders, type IncomingMessage, type RequestOptions } from "node:http";
import { urlToHttpOptions } from "node:url";
import { proxyFor } from "./proxy.js";
import { onAbort, throwIfAborted } from "./waiting.js";

export interface HttpReply {
  status: number;
  headers: IncomingHttpHeaders;
  text: string;
}

export interface Post {
  headers: Record<string, string>;
  body: string;
  signals: readonly AbortSignal[];
  /** Milliseconds for the whole exchange. With none, only a signal ends it. */
  timeout: number | undefined;
}

interface Route {
  request: typeof http.request;
  options: RequestOptions & { agent: Agent };
}

const CONNECT_TIMEOUT = 5000;
const MAX_REPLY_BYTES = 64 * 1024 * 1024;
const MAX_REDIRECTS = 5;
const REDIRECTS = new Set([301, 302, 307, 308]);

/** Posts over kept-alive connections. Node's own `fetch` costs more, ignores proxies, and gives up after 300 s. */
export class Connections {
  private readonly routes = new Map<string, Promise<Route>>();

  /** Follows a redirect only within the origin: neither the key nor the prompt may go anywhere else. */
  async post(url: string, post: Post, redirects = 0): Promise<HttpReply> {
    let route = this.routes.get(url);
    if (!route) this.routes.set(url, (route = routeTo(new URL(url))));
    const reply = await exchange(await route, post);
    const { location } = reply.headers;
    const next = location && REDIRECTS.has(reply.status) && redirects < MAX_REDIRECTS && URL.parse(location, url);
    return next && next.origin === new URL(url).origin ? this.post(next.href, post, redirects + 1) : reply;
  }

  close(): void {
    for (const route of this.routes.values()) route.then(({ options }) => options.agent.destroy()).catch(() => {});
    this.routes.clear();
  }
}

async function routeTo(url: URL): Promise<Route> {
  const secure = url.protocol === "https:";
  const { request, Agent } = secure ? await import("node:https") : http;
  const proxy = proxyFor(url);
  if (proxy && !/^https?:$/.test(URL.parse(proxy)?.protocol ?? "")) {
    throw failure("BAD_PROXY", "the proxy's address is not an http or https one");
  }
  const keep = { keepAlive: true };
  let agent: Agent;
  if (!proxy) agent = new Agent(keep);
  else if (secure) agent = new (await import("https-proxy-agent")).HttpsProxyAgent(proxy, keep);
  else agent = new (await import("http-proxy-agent")).HttpProxyAgent(proxy, keep);
  const { protocol, hostname, port, path } = urlToHttpOptions(url);
  return { request, options: { protocol, hostname, port, path, method: "POST", agent } };
}

function failure(code: string, message: string): Error {
  return Object.assign(new Error(message), { code });
}

function exchange({ request, options }: Route, { headers, body, signals, timeout }: Post): Promise<HttpReply> {
  return new Promise((resolve, reject) => {
    throwIfAborted(signals);
    const outgoing = request({ headers, ...options });
    const timers: NodeJS.Timeout[] = [];
    const finish = (): void => {
      forget();
      timers.forEach(clearTimeout);
    };
    const fail = (error: unknown): void => {
      finish();
      reject(error);
      outgoing.destroy();
    };
    const forget = onAbort(signals, fail);
    if (timeout) timers.push(setTimeout(() => fail(failure("NO_REPLY", `no reply in ${timeout / 1000} s`)), timeout));

    outgoing.on("error", fail);
    outgoing.on("socket", (socket) => {
      if (!socket.connecting) return;
      const giveUp = (): unknown => socket.connecting && fail(failure("NO_CONNECTION", "the connection timed out"));
      // Timers run before I/O, so after a busy spell the connection may only be waiting to be noticed.
      timers.push(setTimeout(() => setImmediate(giveUp), CONNECT_TIMEOUT));
    });
    outgoing.on("response", (incoming) => {
      read(incoming).then((text) => {
        finish();
        resolve({ status: incoming.statusCode ?? 0, headers: incoming.headers, text });
      }, fail);
    });
    outgoing.end(body);
  });
}

async function read(incoming: IncomingMessage): Promise<string> {
  const bytes = await new Promise<Buffer>((resolve, reject) => {
    const chunks: Buffer[] = [];
    let size = 0;
    incoming.on("data", (chunk: Buffer) => {
      size += chunk.length;
      if (size > MAX_REPLY_BYTES) reject(failure("BAD_BODY", "the reply is larger than 64 MiB"));
      else chunks.push(chunk);
    });
    incoming.on("error", reject);
    incoming.on("end", () => resolve(Buffer.concat(chunks, size)));
  });
  // Some gateways compress without saying so.
  const encoding = bytes[0] === 0x1f && bytes[1] === 0x8b ? "gzip" : incoming.headers["content-encoding"];
  const text = (encoding ? await inflate(bytes, encoding.toLowerCase()) : bytes).toString();
  return text.charCodeAt(0) === 0xfeff ? text.slice(1) : text;
}

async function inflate(bytes: Buffer, encoding: string): Promise<Buffer> {
  const zlib = await import("node:zlib");
  const limit = { maxOutputLength: MAX_REPLY_BYTES };
  try {
    if (encoding === "br") return zlib.brotliDecompressSync(bytes, limit);
    if (encoding === "deflate" && bytes[0] !== 0x78) return zlib.inflateRawSync(bytes, limit);
    return /gzip|deflate/.test(encoding) ? zlib.unzipSync(bytes, limit) : bytes;
  } catch {
    // Others unpack the body, and leave the header.
    if (bytes.toString("latin1", 0, 1) === "{") return bytes;
    throw failure("BAD_BODY", "the compressed reply is damaged, or unpacks to more than 64 MiB");
  }
}
