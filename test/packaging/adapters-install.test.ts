import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { exampleFiles } from "../support/examples.js";
import { repoRoot } from "../support/folders.js";
import { startNode, userProject } from "../support/processes.js";

const { dependencies, peerDependencies, peerDependenciesMeta } = JSON.parse(
  readFileSync(join(repoRoot, "package.json"), "utf8"),
);
const MCP = "@modelcontextprotocol/server @modelcontextprotocol/client @modelcontextprotocol/node";

test.each([
  ["an ES module", "mjs", "await import", "package-lock.json", "npm install -D"],
  ["CommonJS", "cjs", "require", "pnpm-lock.yaml", "pnpm add -D"],
])("from %s, a missing peer gets the exact install command", async (_, extension, load, lockFile, add) => {
  const script = `(async () => {
    const context = { systemPrompt: "", tools: [], signal: new AbortController().signal };
    const show = (error) => console.log(error.code, error.stopsRun, error.message.split("\\n")[1]);
    await (${load}("privacypeek/ai-sdk")).aiSdkAgent(() => {})(context).catch(show);
    await (${load}("privacypeek/openai-agents")).openAiAgent(() => {})(context).catch(show);
    await (${load}("privacypeek/langchain")).langChainAgent(() => {})(context).catch(show);
    await (${load}("privacypeek/mcp")).commandAgent(["node"])(context).catch(show);
    await (${load}("privacypeek/mcp")).watchServer({ command: ["node"] }).catch(show);
  })();`;
  // A copy, for a link would find the peers that this repository has.
  const cwd = userProject({ [`app/main.${extension}`]: script, [lockFile]: "" }, Object.keys(dependencies));
  for (const part of ["dist", "package.json"]) {
    cpSync(join(repoRoot, part), join(cwd, "app/node_modules/privacypeek", part), { recursive: true });
  }
  const { output } = await startNode([`app/main.${extension}`], { cwd }).ended;
  const packages = ["ai", "@openai/agents", "@langchain/core", MCP, MCP];
  expect(output.trim().split("\n")).toEqual(packages.map((names) => `MISSING_PEER true Run: ${add} ${names}`));
});

test("a peer that is too old is named by the entry point that needs it, and npm has none to resolve", async () => {
  expect(peerDependencies).toBeUndefined();
  expect(peerDependenciesMeta).toMatchObject({ ai: { optional: true }, "@openai/agents": { optional: true } });
  const old = { ai: "4.3.19", "@openai/agents": "0.3.9", "@langchain/core": "0.3.80" };
  const script = `
    import { aiSdkAgent } from "privacypeek/ai-sdk";
    import { openAiAgent } from "privacypeek/openai-agents";
    import { langChainAgent } from "privacypeek/langchain";
    for (const agent of [aiSdkAgent, openAiAgent, langChainAgent]) await agent(() => {})({}).catch((e) => console.log(e.message));`;
  const peers = Object.entries(old).map(([name, version]) => [`app/node_modules/${name}/package.json`, { version }]);
  const cwd = userProject({ "app/main.mjs": script, ...Object.fromEntries(peers) }, Object.keys(dependencies));
  for (const part of ["dist/esm", "package.json"]) {
    cpSync(join(repoRoot, part), join(cwd, "app/node_modules/privacypeek", part), { recursive: true });
  }
  const { output } = await startNode(["app/main.mjs"], { cwd }).ended;
  expect(output).toContain("privacypeek/ai-sdk needs ai 5.0.0 or later, and this project has 4.3.19.");
  for (const name of Object.keys(old)) expect(output).toContain(` ${name}@latest`);
});

test("the examples compile, and watched and guarded tools keep their types", async () => {
  const types = `
    import { MessagesAnnotation, StateGraph } from "@langchain/langgraph";
    import { Agent } from "@openai/agents";
    import { generateText, streamText, tool } from "ai";
    import { aiSdkAgent, guardTools, watchTools } from "privacypeek/ai-sdk";
    import { langChainAgent } from "privacypeek/langchain";
    import { openAiAgent } from "privacypeek/openai-agents";
    import { z } from "zod";
    import { model } from "./ai-sdk/agent.js";

    const own = { count: tool({ inputSchema: z.object({ id: z.string() }), execute: async () => 1 }) };
    const { tools } = watchTools(guardTools(own, "policy.yaml").tools);
    export const output: number | undefined = (await generateText({ model, tools, prompt: "" })).staticToolResults[0]?.output;
    // @ts-expect-error There is no such tool.
    tools.other;

    aiSdkAgent(({ systemPrompt, tools }) => (call) => generateText({ model, system: systemPrompt, tools, ...call }));
    aiSdkAgent(({ tools }) => (call) => streamText({ model, tools, ...call }));
    openAiAgent(({ tools }) => new Agent({ name: "a", tools, outputType: z.object({ answer: z.string() }) }));
    langChainAgent(() => new StateGraph(MessagesAnnotation).addNode("a", (state) => state).addEdge("__start__", "a").compile());
    // @ts-expect-error It is not an agent.
    langChainAgent(() => "agent");`;
  const entries = {
    "ai-sdk": "adapters/ai-sdk",
    "openai-agents": "adapters/openai-agents",
    langchain: "adapters/langchain",
    mcp: "adapters/mcp/index",
    vitest: "hosts/vitest/index",
  };
  const paths = Object.entries(entries).map(([name, file]) => [
    `privacypeek/${name}`,
    [join(repoRoot, `src/${file}.ts`)],
  ]);
  // `paths` leads to our source, which compiles only as strictly as it was written.
  const compilerOptions = {
    strict: true,
    noUncheckedIndexedAccess: true,
    module: "nodenext",
    target: "es2023",
    types: ["node"],
    skipLibCheck: true,
  };
  const cwd = userProject(
    {
      ...Object.assign(
        {},
        ...Object.keys(entries)
          .slice(0, 4)
          .map((name) => exampleFiles(name, `${name}/`)),
      ),
      "types.ts": types,
      "ambient.d.ts": `/// <reference path="${join(repoRoot, "src/models/undici-agent.d.ts")}" />`,
      "tsconfig.json": { compilerOptions: { ...compilerOptions, paths: Object.fromEntries(paths) } },
    },
    "ai @ai-sdk @openai @langchain langchain @modelcontextprotocol vitest zod @types".split(" "),
  );
  const tsc = join(repoRoot, "node_modules/typescript/bin/tsc");
  expect(await startNode([tsc, "--noEmit"], { cwd }).ended).toMatchObject({ code: 0, output: "" });
});
