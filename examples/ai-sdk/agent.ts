// npx privacypeek run --agent ./agent.ts --sample 20
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { stepCountIs, ToolLoopAgent } from "ai";
import { aiSdkAgent } from "privacypeek/ai-sdk";

const provider = createOpenAICompatible({
  name: "openai",
  baseURL: process.env.OPENAI_BASE_URL ?? "https://api.openai.com/v1",
  apiKey: process.env.OPENAI_API_KEY,
});
export const model = provider("gpt-4o-mini");

export default aiSdkAgent(
  ({ systemPrompt, tools }) =>
    new ToolLoopAgent({ model, instructions: systemPrompt, tools, stopWhen: stepCountIs(15) }),
);
