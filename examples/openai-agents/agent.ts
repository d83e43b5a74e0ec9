// npx privacypeek run --agent ./agent.ts --sample 20
import { Agent, setOpenAIAPI } from "@openai/agents";
import { openAiAgent } from "privacypeek/openai-agents";

// The SDK reads OPENAI_BASE_URL and OPENAI_API_KEY. Most other providers have only this API.
setOpenAIAPI("chat_completions");
export const model = "gpt-4o-mini";

export default openAiAgent(
  ({ systemPrompt, tools }) => new Agent({ name: "Assistant", model, instructions: systemPrompt, tools }),
  { maxTurns: 15 },
);
