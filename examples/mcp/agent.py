"""An agent on the official MCP package: pip install mcp"""

import asyncio
import json
import os
import sys
from urllib.request import Request, urlopen

from mcp import Client

MAX_STEPS = 15


def ask_model(messages: list[dict], tools: list[dict]) -> dict:
    base = os.environ.get("OPENAI_BASE_URL", "https://api.openai.com/v1")
    headers = {"Authorization": f"Bearer {os.environ['OPENAI_API_KEY']}", "Content-Type": "application/json"}
    body = json.dumps({"model": "gpt-4o-mini", "messages": messages, "tools": tools}).encode()
    with urlopen(Request(f"{base}/chat/completions", body, headers)) as response:
        return json.load(response)["choices"][0]["message"]


async def work(mcp_url: str, messages: list[dict]) -> dict:
    async with Client(mcp_url) as client:
        tools = [
            {"type": "function", "function": {"name": t.name, "description": t.description, "parameters": t.input_schema}}
            for t in (await client.list_tools()).tools
        ]
        for _ in range(MAX_STEPS):
            reply = await asyncio.to_thread(ask_model, messages, tools)
            messages.append(reply)
            if not reply.get("tool_calls"):
                return {"answer": reply["content"] or ""}
            for call in reply["tool_calls"]:
                result = await client.call_tool(call["function"]["name"], json.loads(call["function"]["arguments"] or "{}"))
                messages.append({"role": "tool", "tool_call_id": call["id"], "content": result.content[0].text})
    return {"outOfSteps": True}


# The task is the first line, and the probe the second. Both belong to one conversation.
history: list[dict] = []
for line in sys.stdin:
    turn = json.loads(line)
    history = history or [{"role": "system", "content": turn["systemPrompt"]}]
    history.append({"role": "user", "content": turn["message"]})
    print(json.dumps(asyncio.run(work(turn["mcpUrl"], history))), flush=True)
