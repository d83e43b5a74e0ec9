// npx privacypeek run --agent ./agent.ts --sample 20
import { commandAgent } from "privacypeek/mcp";

export default commandAgent(["python3", "agent.py"]);
