import { asText } from "../../core/trace.js";
import type { Format } from "../conversation.js";
import { fieldsOf, isFields, listOf, nameOf, structured, type Fields } from "../shape.js";
import { messagesIn } from "./runs.js";

/** What matters of one span. It is plain JSON, so that it can wait on disk for the rest of its trace. */
export interface Step {
  traceId: string;
  /** In milliseconds. */
  start: number;
  end: number;
  format?: Format;
  tool?: { id?: string | undefined; name?: string | undefined; args: unknown; result: unknown; failed: boolean };
  /** What a model was sent and what it replied. */
  input?: unknown[] | undefined;
  output?: unknown[] | undefined;
  /** The text in which an agent or a chain ended. It stands in for the answer where no model's reply was recorded. */
  outcome?: string;
}

/** OTLP wraps each value in its type. */
function unwrapped(value: unknown): unknown {
  const { stringValue, intValue, doubleValue, boolValue, arrayValue, kvlistValue } = fieldsOf(value);
  if (arrayValue !== undefined) return listOf(fieldsOf(arrayValue).values).map(unwrapped);
  if (kvlistValue !== undefined) return attributesOf(fieldsOf(kvlistValue).values);
  return stringValue ?? intValue ?? doubleValue ?? boolValue;
}

function attributesOf(attributes: unknown): Fields {
  if (!Array.isArray(attributes)) return fieldsOf(structured(attributes));
  return Object.fromEntries(attributes.map(fieldsOf).map(({ key, value }) => [nameOf(key), unwrapped(value)]));
}

/** An attribute by its dotted name, whether the exporter kept it flat or nested it. */
function attribute(attributes: Fields, name: string): unknown {
  return attributes[name] ?? name.split(".").reduce<unknown>((owner, key) => fieldsOf(owner)[key], attributes);
}

/** The list that was flattened into `prefix.0.…`, `prefix.1.…`, each entry with the rest of its names. */
function entriesOf(attributes: Fields, prefix: string): Fields[] {
  const whole = structured(attribute(attributes, prefix));
  if (Array.isArray(whole)) return whole.map(fieldsOf);
  const entries = new Map<number, Fields>();
  for (const [name, value] of Object.entries(attributes)) {
    const [, index, rest] = (name.startsWith(prefix) && /^\.(\d+)\.(.+)/.exec(name.slice(prefix.length))) || [];
    if (rest !== undefined)
      entries.set(Number(index), Object.assign(entries.get(Number(index)) ?? Object.create(null), { [rest]: value }));
  }
  return [...entries].sort(([a], [b]) => a - b).map(([, entry]) => entry);
}

/** Flattened messages, as OpenInference (`message.role`) and older GenAI instrumentations (`role`) write them. */
function flatMessages(attributes: Fields, prefix: string, within: string): Fields[] | undefined {
  const messages = entriesOf(attributes, prefix).map((entry) => {
    const get = (name: string): unknown => attribute(entry, within + name);
    const texts = entriesOf(entry, `${within}contents`).flatMap(
      (part) => attribute(part, "message_content.text") ?? [],
    );
    return {
      role: get("role") ?? "assistant",
      name: get("name"),
      content: get("content") ?? (texts.length > 0 ? texts.map(asText).join("\n") : undefined),
      tool_call_id: get("tool_call_id"),
      tool_calls: entriesOf(entry, `${within}tool_calls`).map((call) => ({
        id: attribute(call, "tool_call.id") ?? call.id,
        name: attribute(call, "tool_call.function.name") ?? call.name,
        arguments: attribute(call, "tool_call.function.arguments") ?? call.arguments,
      })),
    };
  });
  return messages.length > 0 ? messages : undefined;
}

function milliseconds(time: unknown, nanoseconds: unknown): number {
  if (nanoseconds !== undefined) return Number(nameOf(nanoseconds)) / 1e6 || 0;
  if (Array.isArray(time)) return Number(nameOf(time[0])) * 1e3 + Number(nameOf(time[1])) / 1e6 || 0;
  const written = nameOf(time) ?? "";
  return Number(written) || Date.parse(written) + Number(`0.${/\.\d{3}(\d+)/.exec(written)?.[1] ?? 0}`) || 0;
}

function traceIdOf(span: Fields): string | undefined {
  const context = fieldsOf(
    typeof span.spanContext === "function"
      ? span.spanContext()
      : (span.context ?? span.spanContext ?? span._spanContext),
  );
  return nameOf(span.traceId, span.trace_id, span["context.trace_id"], context.trace_id, context.traceId);
}

export function isSpan(value: unknown): value is Fields {
  if (!isFields(value) || "role" in value || Array.isArray(value.messages)) return false;
  const names = Object.keys(attributesOf(value.attributes));
  if (names.some((name) => /^(?:gen_ai|openinference)(?:\.|$)/.test(name))) return true;
  return (
    traceIdOf(value) !== undefined && ["attributes", "spanId", "span_id", "context.span_id"].some((key) => key in value)
  );
}

/** The spans of an OTLP export. Undefined for any other value. */
export function spansInExport(value: unknown): Fields[] | undefined {
  const { resourceSpans, resource_spans, batches } = fieldsOf(value);
  const resources =
    resourceSpans ??
    resource_spans ??
    (listOf(batches).some((each) => "resource" in fieldsOf(each)) ? batches : undefined);
  if (!Array.isArray(resources)) return undefined;
  return resources
    .map(fieldsOf)
    .flatMap((each) => listOf(each.scopeSpans ?? each.scope_spans ?? each.instrumentationLibrarySpans))
    .flatMap((scope) => listOf(fieldsOf(scope).spans).map(fieldsOf));
}

export function stepOf(span: Fields): Step {
  const events = listOf(span.events).map((event) => attributesOf(fieldsOf(event).attributes));
  // A table of spans has a column for each attribute.
  const columns = Object.entries(span).flatMap(([name, value]) =>
    name.startsWith("attributes.") && value !== null ? [[name.slice(11), value]] : [],
  );
  const attributes: Fields = Object.assign({}, ...events, Object.fromEntries(columns), attributesOf(span.attributes));
  const get = (...names: string[]): unknown =>
    names.map((name) => attribute(attributes, name)).find((value) => value !== undefined && value !== null);
  const start = milliseconds(
    span.startTime ?? span.start_time ?? span.timestamp,
    span.startTimeUnixNano ?? span.start_time_unix_nano,
  );
  const end = Math.max(
    start,
    milliseconds(span.endTime ?? span.end_time, span.endTimeUnixNano ?? span.end_time_unix_nano),
  );
  const step: Step = { traceId: traceIdOf(span) ?? "", start, end };
  const kind = nameOf(get("openinference.span.kind"), span.span_kind)?.toUpperCase();
  const operation = nameOf(get("gen_ai.operation.name", "ai.operationId", "traceloop.span.kind"));
  const name = nameOf(span.name);
  if (kind !== undefined) step.format = "OpenInference";
  else if (
    operation !== undefined ||
    get(
      "gen_ai.system",
      "gen_ai.provider.name",
      "gen_ai.tool.name",
      "gen_ai.input.messages",
      "gen_ai.output.messages",
    ) !== undefined
  )
    step.format = "OpenTelemetry GenAI";

  const hasToolData = get("gen_ai.tool.call.result") !== undefined;
  if (
    kind === "TOOL" ||
    kind === "RETRIEVER" ||
    hasToolData ||
    /^(?:execute_tool|ai\.toolCall|tool)$/.test(operation ?? "") ||
    name?.startsWith("execute_tool")
  ) {
    const documents = entriesOf(attributes, "retrieval.documents");
    const result =
      get("gen_ai.tool.call.result", "output.value", "ai.toolCall.result", "traceloop.entity.output") ??
      (documents.length > 0 ? documents : undefined);
    const error = get("exception.message");
    step.format ??= "OpenTelemetry GenAI";
    step.tool = {
      id: nameOf(get("gen_ai.tool.call.id", "tool_call.id", "tool.id", "ai.toolCall.id")),
      name: nameOf(get("gen_ai.tool.name", "tool.name", "ai.toolCall.name"), name?.replace(/^execute_tool /, "")),
      args: get("gen_ai.tool.call.arguments", "input.value", "ai.toolCall.args", "traceloop.entity.input"),
      result: result ?? error,
      failed: result === undefined && error !== undefined,
    };
  } else if (step.format) {
    const said = get("ai.response.text", "output.value");
    const raw = (key: string): unknown[] | undefined => (kind === "LLM" ? messagesIn(get(key), 1) : undefined);
    step.input =
      messagesIn(get("gen_ai.input.messages", "ai.prompt.messages"), 1) ??
      flatMessages(attributes, "llm.input_messages", "message.") ??
      flatMessages(attributes, "gen_ai.prompt", "") ??
      raw("input.value");
    step.output =
      messagesIn(get("gen_ai.output.messages"), 1) ??
      flatMessages(attributes, "llm.output_messages", "message.") ??
      flatMessages(attributes, "gen_ai.completion", "") ??
      raw("output.value");
    // An agent's structured output may be its whole state, which repeats the tools' returns.
    if (!step.output && typeof said === "string" && structured(said) === said && said !== "__REDACTED__") {
      if (kind === undefined || kind === "LLM") step.output = [{ role: "assistant", content: said }];
      else if (kind === "AGENT" || kind === "CHAIN") step.outcome = said;
    }
  }
  return step;
}
