import { asText } from "../core/trace.js";
import { snapshot } from "../tools/watch-snapshot.js";
import { FORMATS, type ImportedTrace } from "./conversation.js";
import { isMessage } from "./formats/messages.js";
import { idOfRun, isMessageList, messagesIn, traceOfMessages } from "./formats/runs.js";
import { traceOfSteps } from "./formats/span-trace.js";
import { isSpan, spansInExport, stepOf, type Step } from "./formats/spans.js";
import { fieldsOf, isFields, listOf } from "./shape.js";

export const FORMATS_READ = `The formats that are read: ${FORMATS.join(", ")}.`;

/** What one JSON value turned out to hold. */
export type Piece =
  | { kind: "run"; id: string | undefined; trace: ImportedTrace }
  | { kind: "span"; step: Step }
  | { kind: "unknown"; value: unknown };

const SIGN_OF_TOOLS =
  /"(?:(?:tool|function)_?(?:call|result|output|response|name)s?|intermediate_?steps|observations?|tool)":(?!null|false|0|\[\]|\{\}|"")|"role":"tool"/i;

/** A log may keep plain messages in one place and its tools' results in another. That is not a run without tools. */
function traceOfRun(run: unknown, messages: unknown[]): ImportedTrace {
  const trace = traceOfMessages(messages);
  if (trace.toolCalls.length === 0 && SIGN_OF_TOOLS.test(asText(snapshot(run).data))) {
    trace.incomplete ??= "it holds a tool call in a form that is not read.";
  }
  return trace;
}

function piecesOf(value: unknown, key: string | undefined, depth: number): Piece[] {
  const spans = spansInExport(value) ?? (isSpan(value) ? [value] : undefined);
  if (spans) return spans.map((span) => ({ kind: "span", step: stepOf(span) }));
  const messages = listOf(fieldsOf(value).spans).some(isSpan) ? undefined : messagesIn(value);
  if (messages) return [{ kind: "run", id: idOfRun(value) ?? key, trace: traceOfRun(value, messages) }];
  const unknown: Piece[] = [{ kind: "unknown", value }];
  if (depth > 3 || typeof value !== "object" || value === null) return unknown;
  if (Array.isArray(value))
    return value.length > 0 ? value.flatMap((each) => piecesOf(each, undefined, depth + 1)) : unknown;
  // An object may hold runs or spans beside other things: `{ "info": …, "simulations": […] }`.
  const held = Object.entries(value).map(([name, each]) => piecesOf(each, name, depth + 1));
  const known = held.filter((pieces) => pieces.some(({ kind }) => kind !== "unknown")).flat();
  const traceId = idOfRun(value);
  for (const piece of known) if (piece.kind === "span") piece.step.traceId ||= traceId ?? "";
  return known.length > 0 ? known : unknown;
}

/** The runs and spans in a value, in any format. */
export function readPieces(value: unknown): Piece[] {
  return piecesOf(value, undefined, 0);
}

/** Whether a value is one message of a conversation that goes on in the values after it. */
export function isLoneMessage(value: unknown): boolean {
  return isMessage(value) && isFields(value) && !isMessageList(value.messages);
}

/** The traces in a value that a test has in hand: messages, a framework's result, or spans. */
export function importTraces(value: unknown): ImportedTrace[] | undefined {
  const pieces = readPieces(isLoneMessage(value) ? [value] : value);
  if (pieces.some(({ kind }) => kind === "unknown")) return undefined;
  const steps = new Map<string, Step[]>();
  for (const piece of pieces) {
    if (piece.kind === "span") steps.set(piece.step.traceId, [...(steps.get(piece.step.traceId) ?? []), piece.step]);
  }
  const traces = [
    ...pieces.flatMap((piece) => (piece.kind === "run" ? piece.trace : [])),
    ...[...steps.values()].flatMap((each) => traceOfSteps(each) ?? []),
  ];
  return traces.length > 0 ? traces : undefined;
}
