import { asText, type Turn } from "../../core/trace.js";
import type { Conversation, Format } from "../conversation.js";
import { fieldsOf, isFields, listOf, nameOf, type Fields } from "../shape.js";
import { readToolPart } from "./parts.js";

const ROLES = new Map<string, Turn["role"] | "tool">([
  ["system", "system"],
  ["developer", "system"],
  ["user", "user"],
  ["human", "user"],
  ["assistant", "assistant"],
  ["ai", "assistant"],
  ["model", "assistant"],
  ["tool", "tool"],
  ["function", "tool"],
  ["ipython", "tool"],
]);
/** Items of the Responses API that stand beside messages. */
const ITEM = /^(?:\w+_call(?:_output|_result)?|reasoning|item_reference|compaction|mcp_list_tools|mcp_approval_\w+)$/;
const TEXT = /^(?:(?:input_|output_)?text|refusal)$/;
/** A sign of a tool in a part that no reader knows. */
const TOOL_LIKE = /tool|function/i;

interface Message {
  role: string;
  body: Fields;
  format?: Format;
}

function toMessage(value: unknown): Message | undefined {
  if (!isFields(value)) return undefined;
  const className = value.lc === undefined ? undefined : nameOf(listOf(value.id).at(-1));
  if (className !== undefined && isFields(value.kwargs)) {
    const role = nameOf(value.kwargs.role) ?? /^(\w+)Message(?:Chunk)?$/.exec(className)?.[1];
    return role === undefined ? undefined : { role: role.toLowerCase(), body: value.kwargs, format: "LangChain" };
  }
  if (typeof value.role === "string") return { role: value.role.trim().toLowerCase(), body: value };
  // An AI SDK step holds the reply and the tools' results.
  if ("finishReason" in value && Array.isArray(value.content) && value.steps === undefined) {
    return { role: "assistant", body: { content: value.content } };
  }
  const type = nameOf(value.type) ?? "";
  // Some agents log each message in an envelope.
  if (typeof fieldsOf(value.message).role === "string") return toMessage({ ...fieldsOf(value.message) });
  const body = isFields(value.data) && "content" in value.data ? value.data : value;
  if (ROLES.has(type) && "content" in body) return { role: type, body, format: "LangChain" };
  return ITEM.test(type) ? { role: "assistant", body: { content: [value] } } : undefined;
}

export function isMessage(value: unknown): boolean {
  return toMessage(value) !== undefined;
}

/** Reads a message's parts, and gives back those that are not about tools. */
function readParts(parts: unknown[], into: Conversation, say: (text: string) => void): void {
  let text: string[] = [];
  for (const part of parts) {
    const fields = fieldsOf(part);
    const type = nameOf(fields.type) ?? "text";
    const said =
      typeof part === "string" ? part : TEXT.test(type) ? (fields.text ?? fields.content ?? fields.refusal) : undefined;
    if (typeof said === "string") {
      text.push(said);
      continue;
    }
    say(text.join("\n"));
    text = [];
    if (readToolPart(fields, into) || /^mcp_|^invalid_tool_call$/.test(type)) continue;
    if (TOOL_LIKE.test(type) || (fields.type === undefined && Object.keys(fields).some((key) => TOOL_LIKE.test(key)))) {
      into.incomplete ??= "it holds a tool call in a form that is not read.";
    }
  }
  say(text.join("\n"));
}

function readCalls({ body, format }: Message, parts: unknown[], into: Conversation): void {
  const extra = fieldsOf(body.additional_kwargs);
  const listed = [body.tool_calls, body.toolCalls, extra.tool_calls].map(listOf).find((list) => list.length > 0) ?? [];
  // LangChain lists a call beside the provider's own part for it.
  const inParts = new Set(
    parts.flatMap((part) =>
      TOOL_LIKE.test(nameOf(fieldsOf(part).type) ?? "") ? [fieldsOf(part).id, fieldsOf(part).call_id] : [],
    ),
  );
  for (const call of listed.map(fieldsOf)) {
    if (call.id !== undefined && inParts.has(call.id)) continue;
    const inner = fieldsOf(call.function ?? call.custom ?? call);
    const args = inner.arguments ?? inner.args ?? inner.input ?? call.arguments;
    into.call(
      format ?? ("args" in inner ? "LangChain" : "OpenAI chat"),
      nameOf(call.id),
      nameOf(inner.name, call.function),
      args,
    );
  }
  const legacy = body.function_call ?? extra.function_call;
  if (isFields(legacy)) into.call("OpenAI chat", undefined, nameOf(legacy.name), legacy.arguments);
  for (const toolInvocation of body.parts === undefined ? listOf(body.toolInvocations) : []) {
    readToolPart({ type: "tool-invocation", toolInvocation }, into);
  }
}

/** Adds one message, in any format, to a conversation. */
export function readMessage(value: unknown, into: Conversation): void {
  const message = toMessage(value);
  const role = ROLES.get(message?.role ?? "");
  if (!message || !role) {
    into.incomplete ??= "it holds a message of a kind that is not read.";
    // It may be a tool's result under another name.
    if (message) into.result("OpenAI chat", "(none)", undefined, message.body.content);
    return;
  }
  const { body, format } = message;
  const content = Array.isArray(body.parts) ? body.parts : body.content;
  const parts = Array.isArray(content) ? content : content === undefined || content === null ? [] : [content];
  if (role === "tool") {
    if (Array.isArray(body.tool_messages)) return body.tool_messages.forEach((each) => readMessage(each, into));
    const id = nameOf(body.tool_call_id, body.toolCallId);
    const typed =
      id === undefined &&
      parts.length > 0 &&
      parts.every((part) => /^tool[-_]/.test(nameOf(fieldsOf(part).type) ?? ""));
    if (typed) return readParts(parts, into, () => {});
    const failed = body.status === "error" || body.error === true;
    return into.result(
      format ?? "OpenAI chat",
      id ?? nameOf(body.id),
      nameOf(body.name, body.tool_name),
      content,
      failed,
    );
  }
  if (isFields(content) && content.type === undefined && !Object.keys(content).some((key) => TOOL_LIKE.test(key)))
    into.say(role, asText(content));
  else readParts(parts, into, (text) => into.say(role, text));
  readCalls(message, parts, into);
  if ([body.tool_results, body.toolResults, body.tool_responses].some((results) => listOf(results).length > 0)) {
    into.incomplete ??= "it holds a tool's result in a form that is not read.";
  }
  if (role === "assistant" && typeof content === "string" && content.includes("<tool_call>")) {
    into.incomplete ??= "a tool call is written as text, so its result cannot be told from the rest.";
  }
}
