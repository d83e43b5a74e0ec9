import type { Conversation } from "../conversation.js";
import { fieldsOf, nameOf, type Fields } from "../shape.js";

// The typed parts in which each format writes a tool call or its result. A reader says whether the part was its own.

type PartReader = (part: Fields, type: string, into: Conversation) => boolean;

const anthropic: PartReader = (part, type, into) => {
  if (/^(?:server_|mcp_)?tool_use$/.test(type)) into.call("Anthropic", nameOf(part.id), nameOf(part.name), part.input);
  else if (type.endsWith("tool_result") && "tool_use_id" in part) {
    into.result("Anthropic", nameOf(part.tool_use_id), undefined, part.content, part.is_error === true);
  } else return false;
  return true;
};

/** Model messages wrap an output as `{ type, value }`; steps hold it bare. */
function aiSdkOutput(output: unknown): [content: unknown, failed: boolean] {
  const { type, value, reason, ...rest } = fieldsOf(output);
  if (type === "execution-denied") return [reason ?? "", true];
  const wrapped = /^(?:(?:error-)?(?:text|json)|content)$/.test(nameOf(type) ?? "") && value !== undefined;
  if (!wrapped || reason !== undefined || Object.keys(rest).some((key) => key !== "providerOptions"))
    return [output === null ? "null" : output, false];
  return [value ?? "null", String(type).startsWith("error")];
}

const aiSdk: PartReader = (part, type, into) => {
  const id = nameOf(part.toolCallId);
  const tool = nameOf(part.toolName);
  if (type === "tool-call") into.call("AI SDK", id, tool, part.input ?? part.args);
  else if (type === "tool-result") {
    if (part.preliminary !== true)
      into.result("AI SDK", id, tool, ...aiSdkOutput("output" in part ? part.output : part.result));
  } else if (type === "tool-error") {
    // An Error is saved as {}, though the model was told its message.
    const error = part.error instanceof Error ? part.error.message : part.error;
    into.result("AI SDK", id, tool, JSON.stringify(error) === "{}" ? undefined : error, true);
  } else if (type.startsWith("tool-approval")) return true;
  else if (type.startsWith("tool-") || type === "dynamic-tool") {
    const ui = type === "tool-invocation" && "toolInvocation" in part ? fieldsOf(part.toolInvocation) : part;
    const call = into.call("AI SDK", undefined, nameOf(ui.toolName) ?? type.slice(5), ui.input ?? ui.args);
    const failed = ui.state === "output-error" || ui.state === "output-denied";
    const output = "output" in ui ? ui.output : ui.result;
    into.settle(call, failed ? (ui.errorText ?? "") : output === null ? "null" : output, failed);
  } else return false;
  return true;
};

const responses: PartReader = (part, type, into) => {
  const id = nameOf(part.call_id, part.callId);
  if (/^\w+_call_(?:output|result)$/.test(type)) {
    into.result("OpenAI Responses", id ?? nameOf(part.id), nameOf(part.name), part.output);
  } else if (
    type !== "tool_call" &&
    /^\w+_call$/.test(type) &&
    type !== "invalid_tool_call" &&
    type !== "server_tool_call"
  ) {
    const args = part.arguments ?? part.input ?? part.action ?? part.queries ?? part.code;
    const call = into.call("OpenAI Responses", id, nameOf(part.name) ?? type.slice(0, -5), args);
    // A hosted tool carries its own result, where the request asked for that.
    const result = part.output ?? part.results ?? part.outputs ?? part.result ?? part.error;
    if (result !== undefined && result !== null) into.settle(call, result);
  } else return false;
  return true;
};

const openTelemetry: PartReader = (part, type, into) => {
  if (type === "tool_call" || type === "server_tool_call") {
    const format = "args" in part ? "LangChain" : "OpenTelemetry GenAI";
    into.call(format, nameOf(part.id), nameOf(part.name), part.arguments ?? part.args ?? part.server_tool_call);
  } else if (/^(?:server_)?tool_call_(?:response|result)$/.test(type)) {
    const content = part.response ?? part.result ?? part.server_tool_call_response ?? part.output;
    into.result("OpenTelemetry GenAI", nameOf(part.id, part.toolCallId), nameOf(part.name), content);
  } else return false;
  return true;
};

export function readToolPart(part: Fields, into: Conversation): boolean {
  const { type } = part;
  return (
    typeof type === "string" && [anthropic, aiSdk, openTelemetry, responses].some((read) => read(part, type, into))
  );
}
