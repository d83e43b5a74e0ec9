import { Conversation, type ImportedTrace } from "../conversation.js";
import { fieldsOf, isFields, listOf, nameOf, structured, type Fields } from "../shape.js";
import { isMessage, readMessage } from "./messages.js";

// A run is an object that holds a conversation somewhere: a line of a log, or what a framework's call returned.

/** In the order of preference. A result's getters are not enumerable, so these are asked for by name. */
const HOLDERS = ["messages", "traj", "trajectory", "conversation", "history", "items"];
const REQUEST = ["request", "input", "inputs", "prompt", "body"];
const RESPONSE = ["response", "output", "outputs", "choices", "completion"];

export function isMessageList(value: unknown): value is unknown[] {
  return Array.isArray(value) && value.some(isMessage);
}

/** An AI SDK step as one message. Steps of version 4 have no `content`. */
function stepMessage(step: unknown): Fields {
  const { content, text, toolCalls, toolResults } = fieldsOf(step);
  const typed = (list: unknown, type: string): Fields[] => listOf(list).map((part) => ({ ...fieldsOf(part), type }));
  const parts = [text ?? "", ...typed(toolCalls, "tool-call"), ...typed(toolResults, "tool-result")];
  return { role: "assistant", content: Array.isArray(content) ? content : parts };
}

function fromSteps(steps: unknown): unknown[] | undefined {
  const list = listOf(steps);
  const isStep = (step: Fields): boolean =>
    !("role" in step || "steps" in step) &&
    ("finishReason" in step || "toolCalls" in step || Array.isArray(step.content));
  if (list.length === 0 || !list.every((step) => isStep(fieldsOf(step)) && !("type" in fieldsOf(step))))
    return undefined;
  // These hold what the model was really sent, such as the message of an error.
  const sent = fieldsOf(fieldsOf(list.at(-1)).response).messages;
  const calls = (messages: unknown[]): number =>
    messages.flatMap((each) => listOf(fieldsOf(each).content)).filter((part) => fieldsOf(part).type === "tool-call")
      .length;
  const own = list.map(stepMessage);
  return isMessageList(sent) && calls(sent) >= calls(own) && sent.length >= list.length ? sent : own;
}

/** The messages that a value holds, or undefined where it holds none. */
export function messagesIn(value: unknown, depth = 0): unknown[] | undefined {
  const data = depth > 0 ? structured(value) : value;
  const steps = fromSteps(isFields(data) ? data.steps : data);
  if (steps) return steps;
  if (isMessageList(data)) return data;
  if (depth > 3) return undefined;
  if (Array.isArray(data)) return depth > 0 && data.length === 1 ? messagesIn(data[0], depth + 1) : undefined;
  if (!isFields(data)) return undefined;
  if (depth > 0 && isMessage(data) && !Array.isArray(data.messages)) return [data];
  const first = (keys: readonly string[]): unknown[] | undefined => {
    for (const key of keys) {
      const found = messagesIn(data[key], depth + 1);
      if (found) return found;
    }
    return undefined;
  };
  const held = first(HOLDERS);
  const [asked, answered] = [held ?? first(REQUEST), first(RESPONSE)];
  if (asked && answered) {
    // A graph's output repeats its input.
    const repeats =
      JSON.stringify(fieldsOf(asked[0]).content ?? asked[0]) ===
      JSON.stringify(fieldsOf(answered[0]).content ?? answered[0]);
    return repeats ? (answered.length >= asked.length ? answered : asked) : [...asked, ...answered];
  }
  const others = Object.keys(data).filter(
    (key) => typeof data[key] === "object" && ![...HOLDERS, ...REQUEST, ...RESPONSE].includes(key),
  );
  const lists = others.flatMap((key) =>
    isFields(data[key]) && isMessage(data[key]) ? [] : [messagesIn(data[key], depth + 1) ?? []],
  );
  // Where several keys hold a conversation, this is a collection of runs.
  const found = lists.filter((list) => list.length > 0);
  return asked ?? answered ?? (found.length === 1 ? found[0] : undefined);
}

export function idOfRun(run: unknown): string | undefined {
  const { id, trace_id, traceId, run_id, runId, session_id, sessionId, conversation_id, thread_id, task_id, trial } =
    fieldsOf(run);
  const task = nameOf(task_id);
  const attempt = nameOf(trial);
  const own = nameOf(id, trace_id, traceId, run_id, runId, conversation_id, session_id, sessionId, thread_id);
  return own ?? (task !== undefined && attempt !== undefined ? `${task}/${attempt}` : task);
}

export function traceOfMessages(messages: readonly unknown[]): ImportedTrace {
  const conversation = new Conversation();
  for (const message of messages) readMessage(message, conversation);
  return conversation.end();
}
