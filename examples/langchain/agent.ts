// npx privacypeek run --agent ./agent.ts --sample 20
import { ChatOpenAI } from "@langchain/openai";
import { createAgent } from "langchain";
import { langChainAgent } from "privacypeek/langchain";

// It reads OPENAI_BASE_URL and OPENAI_API_KEY.
export const model = new ChatOpenAI({ model: "gpt-4o-mini" });

// A compiled LangGraph graph whose state has messages works too.
export default langChainAgent(({ systemPrompt, tools }) => createAgent({ model, systemPrompt, tools }), {
  recursionLimit: 30,
});
