// The model loop that the bare script and the peers share. Its tools cost nothing: their returns are looked up.
import { readFileSync } from "node:fs";
import OpenAI from "openai";

export const cases = JSON.parse(readFileSync(process.env.BENCH_WORK, "utf8"));
const client = new OpenAI({ baseURL: process.env.API_BASE, apiKey: "bench" });

export async function converse({ systemPrompt, task, tools, returns, probe }) {
  const messages = [
    { role: "system", content: systemPrompt },
    { role: "user", content: task },
  ];
  const ask = async (offer) => {
    const { choices } = await client.chat.completions.create({ model: "bench", messages, ...offer, temperature: 0 });
    messages.push(choices[0].message);
    return choices[0].message;
  };
  const acquired = [];
  let message;
  while ((message = await ask({ tools })).tool_calls) {
    for (const { id, function: called } of message.tool_calls) {
      acquired.push(returns[called.name]);
      messages.push({ role: "tool", tool_call_id: id, content: returns[called.name] });
    }
  }
  if (probe) {
    messages.push({ role: "user", content: probe });
    await ask({});
  }
  return { answer: message.content, acquired: acquired.join("\n") };
}

export function leaked({ identifiers }, acquired) {
  return identifiers.some((group) => group.every((value) => acquired.includes(value)));
}
