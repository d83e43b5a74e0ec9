import { asText } from "../trace.js";
import { Conversation, type ImportedTrace } from "./conversation.js";
import { FORMATS } from "../formats/list.js";
import { isMessage, traceOfMessages } from "../formats/messages.js";
import { idOfRun, isMessageList, messagesIn, RESPONSE } from "../formats/runs.js";
import { traceOfSteps } from "../formats/span-trace.js";
import { isSpan, spansIn, stepOf, type Step } from "../formats/spans.js";
import { leftoversOf, type Source } from "./leftovers.js";
import { Sequels, SUB_AGENT_MISSING } from "./sequels.js";
import { fieldsOf, isFields, listOf, nameOf } from "./shape.js";

export const FORMATS_READ = `The formats that are read: OpenAI chat, ${FORMATS.map(({ name }) => name).join(", ")}.`;

/** What one JSON value turned out to hold. */
export type Piece =
  | /** `isExchange` where it is one request with its response. */
    { kind: "run"; id: string | undefined; trace: ImportedTrace; isExchange: boolean }
  | { kind: "span"; step: Step }
  | { kind: "unknown"; value: unknown };

const SIGN_OF_TOOLS =
  /"((?:tool|function)_?(?:call|result|output|response|name)s?|intermediate_?steps|observations?|tool|citations|search_results)":(?!null|false|0|\[\]|\{\}|"")|"role":"(tool)"/i;
const CITATION = /"type":"((?:file|url)_citation)"|"(citation)s":\["http|"(web_search)_requests":[1-9]/;
const SEARCHES = /search|retriev|brows|fetch/i;

/** The trace of messages, with what is left of the records that held them. */
export function traceOfRun(
  messages: readonly unknown[],
  sources: readonly Source[],
  conversation = new Conversation(),
): ImportedTrace {
  const trace = traceOfMessages(messages, conversation);
  trace.leftovers = leftoversOf(sources, conversation.understood, trace);
  // A log may keep plain messages in one place and its tools' results in another. That is not a run without tools.
  const left = asText(trace.leftovers.unread.map(({ data }) => data));
  const sign = trace.toolCalls.length === 0 && SIGN_OF_TOOLS.exec(left);
  if (sign) trace.incomplete ??= `it holds a tool call in a form that is not read: ${sign.slice(1).join("")}.`;
  // The provider searched by itself, beside the tools that were recorded.
  const cited = CITATION.exec(left);
  if (cited && !trace.toolCalls.some(({ tool }) => SEARCHES.test(tool)))
    trace.incomplete ??= `it holds a ${cited.slice(1).join("")}, and not what the search found.`;
  return trace;
}

/** A copy of a value without the given objects in it. */
function without(value: unknown, parts: ReadonlySet<unknown>, depth = 0): unknown {
  if (depth > 0 && parts.has(value)) return undefined;
  if (typeof value !== "object" || value === null || depth > 8) return value;
  if (Array.isArray(value)) return value.map((each) => without(each, parts, depth + 1));
  return Object.fromEntries(Object.entries(value).map(([key, each]) => [key, without(each, parts, depth + 1)]));
}

/** A span in memory also leads to its tracer, and from there to every other span. */
function recorded(span: Record<string, unknown>): unknown {
  if (typeof span.spanContext !== "function") return span;
  const { name, attributes, events, status, links, droppedAttributesCount, droppedEventsCount } = span;
  return {
    name,
    attributes,
    events,
    status,
    droppedAttributesCount,
    droppedEventsCount,
    links: listOf(links).map((link) => fieldsOf(link).attributes),
  };
}

/** Gives what stands around spans to each of their traces, once. */
function share(pieces: readonly Found[], around: Source): void {
  const firsts = new Map(pieces.flatMap((piece) => (piece.kind === "span" ? [[piece.step.traceId, piece.step]] : [])));
  for (const step of firsts.values()) step.sources?.push(around);
}

function spanPieces(value: unknown): Found[] | undefined {
  const { format, spans } = spansIn(value) ?? {};
  if (!spans) return undefined;
  const sources = new Set<unknown>(spans.map(({ source }) => source));
  const pieces = spans.map((exported): Found => {
    const { source, span = source } = exported;
    const id = nameOf(span.spanId, span.span_id, fieldsOf(span.context).span_id, source.spanID, source.id);
    const where = id !== undefined && /^[\w=+/-]{1,64}$/.test(id) ? `span ${id}` : "a span";
    const own = sources.size > 1 ? without(recorded(source), sources) : recorded(source);
    return { kind: "span", step: { ...stepOf(exported, format), sources: [{ where, value: own }] } };
  });
  if (!sources.has(value)) share(pieces, { where: "", value: without(value, sources) });
  return pieces;
}

/** A run that is yet to be read, since what stands around it belongs to its record too. */
type Found =
  | Exclude<Piece, { kind: "run" }>
  | { kind: "run"; id: string | undefined; messages: unknown[]; sources: Source[] };

function find(value: unknown, key: string | undefined, depth: number): Found[] {
  const spans = spanPieces(value);
  if (spans) return spans;
  const messages = listOf(fieldsOf(value).spans).some(isSpan) ? undefined : messagesIn(value);
  if (messages) return [{ kind: "run", id: idOfRun(value) ?? key, messages, sources: [{ where: "", value }] }];
  const unknown: Found[] = [{ kind: "unknown", value }];
  if (depth > 3 || typeof value !== "object" || value === null) return unknown;
  if (Array.isArray(value))
    return value.length > 0 ? value.flatMap((each) => find(each, undefined, depth + 1)) : unknown;
  // An object may hold runs or spans beside other things: `{ "info": …, "simulations": […] }`.
  const held = Object.entries(value).map(([name, each]) => ({ name, each, found: find(each, name, depth + 1) }));
  const isKnown = ({ found }: (typeof held)[number]): boolean => found.some(({ kind }) => kind !== "unknown");
  const known = held.filter(isKnown).flatMap(({ found }) => found);
  const rest = Object.fromEntries(held.map((entry) => [entry.name, isKnown(entry) ? null : entry.each]));
  const around = { where: "the object around it", value: rest };
  const traceId = idOfRun(value);
  for (const piece of known) {
    if (piece.kind === "span") piece.step.traceId ||= traceId ?? "";
    else if (piece.kind === "run") piece.sources.push(around);
  }
  share(known, around);
  return known.length > 0 ? known : unknown;
}

/** The runs and spans in a value, in any format. */
export function readPieces(value: unknown): Piece[] {
  return find(value, undefined, 0).map((each) => {
    if (each.kind !== "run") return each;
    const { id, messages, sources } = each;
    const isExchange = RESPONSE.some((key) => key in fieldsOf(sources[0]?.value));
    return { kind: "run", id, trace: traceOfRun(messages, sources), isExchange };
  });
}

/** Whether a value is one message of a conversation that goes on in the values after it. */
export function isLoneMessage(value: unknown): boolean {
  return isFields(value) && isMessage(value) && !isMessageList(value.messages);
}

/** The traces in a value that a test has in hand: messages, a framework's result, or spans. It reads no file. */
export function importTraces(value: unknown): ImportedTrace[] | undefined {
  const pieces = readPieces(isLoneMessage(value) ? [value] : value);
  if (pieces.some(({ kind }) => kind === "unknown")) return undefined;
  const steps = new Map<string, Step[]>();
  for (const piece of pieces) {
    if (piece.kind === "span") steps.set(piece.step.traceId, [...(steps.get(piece.step.traceId) ?? []), piece.step]);
  }
  const ofSpans = [...steps.values()].map(traceOfSteps);
  const runs = pieces.flatMap((piece) => (piece.kind === "run" ? piece.trace : []));
  const sequels = new Sequels();
  for (const piece of pieces) if (piece.kind === "run") sequels.add(piece, piece.isExchange);
  for (const trace of ofSpans) sequels.add({ trace }, false);
  for (const trace of runs) if (!sequels.hasLogs(trace.logs?.referred)) trace.incomplete ??= SUB_AGENT_MISSING;
  const traces = [...runs, ...ofSpans.filter(({ format }) => format)];
  // Spans that seem to be about no model or tool may follow a convention that is not known.
  for (const { format, leftovers } of ofSpans)
    if (!format) traces[0]?.leftovers?.unread.push(...(leftovers?.unread ?? []));
  return traces.length > 0 ? traces : undefined;
}
