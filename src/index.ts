export type { CaseRun } from "./acquisition/case-run.js";
export { defineAgent, type Agent, type AgentContext, type AgentSession } from "./agents/agent.js";
export type { Detector, Tool, ToolCall } from "./core/trace.js";
export { defineDefence, type Defence, type DefenceContext, type DefencePlan } from "./guard/defence.js";
export type { PrivacyPeekOptions } from "./options/table.js";
export { detectors } from "./core/detectors/index.js";
export { watchTools, type Watched } from "./tools/watch.js";
export type { WatchedTrace } from "./tools/watch-recorder.js";
export { auditTraces, type AuditOptions, type AuditResult } from "./matchers/audit-traces.js";
