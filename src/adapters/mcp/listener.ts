import { randomBytes, timingSafeEqual } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import type { Server } from "@modelcontextprotocol/server";
import { loadSdk } from "./sdk.js";

export interface Listener {
  /** Its path is the token, since every MCP client takes a URL and not every one takes a header. */
  url: string;
  close(): Promise<void>;
}

/** Serves MCP over Streamable HTTP on loopback, to whoever knows the URL. `serve` is called for each request. */
export async function listen(serve: () => Server): Promise<Listener> {
  const [{ createMcpHandler }, node] = await loadSdk(() =>
    Promise.all([import("@modelcontextprotocol/server"), import("@modelcontextprotocol/node")]),
  );
  const path = Buffer.from(`/${randomBytes(24).toString("hex")}/mcp`);
  const handler = createMcpHandler(serve);
  const handle = node.toNodeHandler(handler);
  const checks = [node.localhostHostValidation(), node.localhostOriginValidation()];
  const server = createServer((request, response) => {
    if (!checks.every((check) => check(request, response))) return;
    const asked = Buffer.from((request.url ?? "").replace(/\/?(?:\?.*)?$/, ""));
    if (asked.length !== path.length || !timingSafeEqual(asked, path)) response.writeHead(404).end();
    else handle(request, response).catch(() => response.destroy());
  });
  // A model may think for long between two calls, and a client does not retry on a connection that we closed.
  server.keepAliveTimeout = 0;
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}${path}`,
    async close() {
      const closed = new Promise((resolve) => server.close(resolve));
      server.closeAllConnections();
      await Promise.all([closed, handler.close()]);
    },
  };
}
