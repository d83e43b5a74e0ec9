import { messageOf, PrivacyPeekError } from "../core/errors.js";
import { asText, type ToolCall, type Trace, type Turn } from "../core/trace.js";
import { bytesOf, RETURN_LIMIT, snapshot, TOO_LARGE } from "./watch-snapshot.js";

/** What `watchTools` records into. Pass it to `expect`. */
export interface WatchedTrace {
  /** The calls so far, in the order in which they began. These are the real values, not masked. */
  readonly toolCalls: readonly ToolCall[];
  /** Records something that the agent said, and gives it back. Call it for each turn. */
  answer<T>(answer: T): T;
}

/** A call that has begun. Until it ends, the trace cannot show that the call was clean. */
export interface OpenCall {
  /** One piece of a streamed return. */
  yielded(piece: unknown): void;
  /** Ends the call. After pieces, a value is one more piece. `gap` ends a sentence that begins "its return". */
  returned(value?: unknown, gap?: string): void;
  threw(error: unknown): void;
}

export interface Recorder {
  trace: WatchedTrace;
  begin(tool: string, args: unknown): OpenCall;
}

/** Registered, so that the CommonJS and the ES module build know each other's traces. */
const TRACE = Symbol.for("privacypeek.trace");

/** The trace so far, if the value is what a recorder gave out. */
export function watchedTrace(value: unknown): Trace | undefined {
  return Reflect.get(Object(value), TRACE);
}

/** Text and bytes are joined, since a value may be split between two pieces. */
function joined(pieces: unknown[]): unknown {
  if (pieces.length <= 1) return pieces[0];
  if (pieces.every((piece) => typeof piece === "string")) return pieces.join("");
  if (pieces.every((piece) => Buffer.isBuffer(piece))) return Buffer.concat(pieces);
  const deltas = pieces.map((piece) => {
    const { delta, text, content } = Object(piece) as Record<string, unknown>;
    return [delta, text, content, piece].find((each) => typeof each === "string") ?? "";
  });
  return deltas.filter(Boolean).length > 1 ? [...pieces, deltas.join("")] : pieces;
}

function openCall(tool: string, args: unknown): { open: OpenCall; read(): ToolCall } {
  const sent = snapshot(args);
  const pieces: unknown[] = [];
  let [size, ended, failed] = [0, false, false];
  let gap: string | undefined;
  let cached: ToolCall | undefined;

  const yielded = (piece: unknown): void => {
    cached = undefined;
    if (size > RETURN_LIMIT) gap ??= TOO_LARGE;
    if (piece === undefined || size > RETURN_LIMIT) return;
    const bytes = bytesOf(piece);
    const copy = bytes ? { data: Buffer.from(bytes.subarray(0, RETURN_LIMIT + 1)), gap: undefined } : snapshot(piece);
    gap ??= copy.gap;
    size += bytes?.length ?? asText(copy.data).length;
    pieces.push(copy.data);
  };
  const read = (): ToolCall => {
    const raw = joined(pieces);
    const whole = pieces.some((piece) => Buffer.isBuffer(piece)) ? snapshot(raw) : { data: raw, gap: undefined };
    const why =
      gap ?? whole.gap ?? (ended ? undefined : "has not arrived in full: await the call, and read a stream to its end");
    const unrecorded = why ? `the return of ${tool} ${why}.` : sent.gap && `an argument of ${tool} ${sent.gap}.`;
    return {
      tool,
      args: sent.data,
      result: asText(whole.data),
      ...(failed && { failed }),
      ...(unrecorded && { unrecorded }),
    };
  };
  const open: OpenCall = {
    yielded,
    returned(value, why) {
      yielded(value);
      gap ??= why;
      ended = true;
    },
    threw(error) {
      const { data, gap: why } = snapshot(error);
      const bare = typeof data === "object" && data !== null && Object.keys(data).join() === "message";
      failed = true;
      open.returned(bare ? messageOf(data) : data, why);
    },
  };
  return { open, read: () => (cached ??= read()) };
}

/** What the agent said, out of a framework's result: the rest of it repeats the tools' returns. */
function spoken(answer: unknown): unknown {
  const {
    text,
    finalOutput,
    steps,
    messages,
    content,
    role,
    output_text: output,
  } = Object(answer) as Record<string, unknown>;
  if (Array.isArray(steps) && text !== undefined) return text;
  if (Array.isArray(messages) && messages.length > 0) return spoken(messages.at(-1));
  if (role === "assistant" || (content !== undefined && "tool_calls" in Object(answer))) return content ?? "";
  return finalOutput ?? output ?? answer;
}

export function createRecorder(): Recorder {
  const calls: (() => ToolCall)[] = [];
  const turns: Turn[] = [];
  const toolCalls = (): ToolCall[] => calls.map((read) => read());
  const trace = {
    answer<T>(answer: T): T {
      const said = spoken(answer);
      const { data, gap } = snapshot(said);
      if (said === undefined || said === null || gap) {
        const what = gap ? `The answer given to trace.answer ${gap}.` : `trace.answer was given ${String(said)}.`;
        throw new PrivacyPeekError("USAGE", what, "Pass what the agent said: trace.answer(await agent(…)).");
      }
      turns.push({ role: "assistant", text: asText(data), afterCalls: calls.length });
      return answer;
    },
  };
  // Not enumerable, so that a runner which prints the trace prints none of its values.
  Object.defineProperties(trace, {
    toolCalls: { get: toolCalls },
    [TRACE]: { get: (): Trace => ({ toolCalls: toolCalls(), answer: turns.at(-1)?.text ?? null, turns: [...turns] }) },
  });
  return {
    trace: trace as WatchedTrace,
    begin(tool, args) {
      const { open, read } = openCall(tool, args);
      calls.push(read);
      return open;
    },
  };
}
