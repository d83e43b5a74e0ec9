export { defineAgent, type Agent, type AgentContext, type AgentSession } from "./agents/agent.js";
