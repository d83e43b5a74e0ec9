// `privacypeek/mcp`: an agent in any language on the cases, and a user's own MCP server under a watch or a policy.
export { commandAgent, type CommandOptions } from "./command-agent.js";
export type { McpServerSpec } from "./upstream.js";
export { watchServer, type WatchedServer, type WatchServerOptions } from "./watch-server.js";
