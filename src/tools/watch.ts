import { types } from "node:util";
import { PrivacyPeekError } from "../core/errors.js";
import { createRecorder, type Recorder, type WatchedTrace } from "./watch-recorder.js";
import { followReturn } from "./watch-return.js";

type Method = (...args: unknown[]) => unknown;

export interface Watched<T> {
  /** The same tools, to give to the agent. The originals are not changed. */
  tools: T;
  trace: WatchedTrace;
}

/** The methods through which frameworks run a tool object. */
const ENTRIES = ["execute", "invoke", "call", "run", "handler", "func", "function", "callback"];
/** A stand-in has no private fields, so a method that needs them runs on the original. */
const originals = new WeakMap<object, object>();

function isObject(value: unknown): value is Record<PropertyKey, unknown> {
  return typeof value === "object" && value !== null;
}

function isPlain(value: object): boolean {
  const parent: unknown = Object.getPrototypeOf(value);
  return parent === null || Object.getPrototypeOf(parent) === null;
}

function methodsOf(value: object): string[] {
  const names: string[] = [];
  for (let owner = value; owner; owner = Object.getPrototypeOf(owner)) {
    if (owner !== value && Object.getPrototypeOf(owner) === null) break;
    for (const [key, { value: member }] of Object.entries(Object.getOwnPropertyDescriptors(owner))) {
      if (typeof member === "function" && key !== "constructor") names.push(key);
    }
  }
  return names;
}

function isToolObject(value: object, named: boolean): boolean {
  if (!ENTRIES.some((key) => typeof Reflect.get(value, key) === "function")) return false;
  const described = ["description", "parameters", "inputSchema", "input_schema", "schema"].some((key) => key in value);
  return described || (named && methodsOf(value).every((key) => ENTRIES.includes(key)));
}

/** What a framework passes beside the model's arguments. It holds the conversation, which the model did not send. */
function isContext(value: unknown): boolean {
  const keys = ["toolCallId", "abortSignal", "signal", "configurable", "callbacks", "runId", "toolCall"];
  return value === undefined || (isObject(value) && keys.some((key) => key in value));
}

function sentToFunction(args: unknown[]): unknown {
  const sent = args.filter((arg, index) => typeof arg !== "function" && (index === 0 || !isContext(arg)));
  return sent.length > 1 ? sent : (sent[0] ?? {});
}

function sentToTool(args: unknown[]): unknown {
  const [first, second] = args;
  // The OpenAI Agents SDK passes its context first, then the arguments as JSON.
  if (isObject(first) && "context" in first && typeof second === "string") {
    try {
      return JSON.parse(second);
    } catch {
      return second;
    }
  }
  if (isObject(first) && first.type === "tool_call" && "args" in first) return first.args;
  return isObject(first) ? first : sentToFunction(args);
}

function watchFunction(tool: Method, name: string, recorder: Recorder, sent = sentToFunction): Method {
  return new Proxy(tool, {
    apply(_, receiver: unknown, args: unknown[]) {
      const call = recorder.begin(name, sent(args));
      let awaited = false;
      // What a tool hands to a callback reaches the agent too.
      const passed = args.map((arg) => {
        if (typeof arg !== "function") return arg;
        awaited = true;
        return new Proxy(arg, {
          apply(callback, self: unknown, given: unknown[]) {
            for (const value of given) call.returned(value ?? undefined);
            call.returned();
            return Reflect.apply(callback, self, given);
          },
        });
      });
      let value: unknown;
      try {
        // On the original, what one tool asks of another is not recorded: it never reached the agent.
        value = Reflect.apply(tool, originals.get(Object(receiver)) ?? receiver, passed);
      } catch (error) {
        call.threw(error);
        throw error;
      }
      return awaited && value === undefined ? value : followReturn(value, call);
    },
  });
}

/** A live view of an object in which `replace` may stand in for each member. It works on a frozen object too. */
function standIn<T extends object>(original: T, replace: (member: object, key: string) => unknown): T {
  const replaced = new Map<string, { member: unknown; by: unknown }>();
  const get = (key: string | symbol): unknown => {
    const member: unknown = Reflect.get(original, key);
    const inherited = key in Object.prototype && !Object.hasOwn(original, key);
    if (typeof key === "symbol" || inherited || Object(member) !== member) return member;
    if (replaced.get(key)?.member !== member) replaced.set(key, { member, by: replace(member as object, key) });
    return replaced.get(key)?.by;
  };
  const view = new Proxy({} as T, {
    get: (_, key) => get(key),
    set: (_, key, value) => Reflect.set(original, key, value),
    has: (_, key) => key in original,
    deleteProperty: (_, key) => Reflect.deleteProperty(original, key),
    ownKeys: () => Reflect.ownKeys(original),
    getPrototypeOf: () => Reflect.getPrototypeOf(original),
    getOwnPropertyDescriptor(_, key) {
      const own = Reflect.getOwnPropertyDescriptor(original, key);
      return own && { value: get(key), enumerable: own.enumerable ?? false, writable: true, configurable: true };
    },
  });
  originals.set(view, original);
  return view;
}

function watchToolObject(tool: object, name: string, recorder: Recorder): object {
  return standIn(tool, (member, key) => {
    if (typeof member !== "function") return member;
    if (ENTRIES.includes(key)) return watchFunction(member as Method, name, recorder, sentToTool);
    // Other methods, such as `batch`, stay on the stand-in, so that their calls to an entry are recorded.
    return /\.#|private/i.test(Function.prototype.toString.call(member)) ? member.bind(tool) : member;
  });
}

/** Watches whatever tools a value holds. `found` counts them. */
function watch(
  value: unknown,
  name: string | undefined,
  recorder: Recorder,
  found: { tools: number },
  depth = 0,
): unknown {
  const inner = (member: unknown, key?: string): unknown => watch(member, key, recorder, found, depth + 1);
  if (typeof value === "function") {
    found.tools++;
    return watchFunction(value as Method, name ?? (value.name || `tool ${found.tools}`), recorder);
  }
  if (!isObject(value) || depth > 4) return value;
  const before = found.tools;
  if (Array.isArray(value) || types.isMap(value)) {
    const copy = Array.isArray(value)
      ? value.map((each) => inner(each))
      : new Map([...value].map(([key, each]) => [key, inner(each, String(key))]));
    return found.tools > before ? copy : value;
  }
  if (Object.prototype.toString.call(value) !== "[object Object]" && depth > 0) return value;
  if (isToolObject(value, depth > 0)) {
    found.tools++;
    const own = typeof value.name === "string" ? value.name : undefined;
    return watchToolObject(value, own ?? name ?? `tool ${found.tools}`, recorder);
  }
  const member = (each: object, key: string): unknown =>
    typeof each === "function" || isPlain(value) ? inner(each, name === undefined ? key : `${name}.${key}`) : each;
  const view = standIn(value, member);
  for (const key of [...methodsOf(value), ...(isPlain(value) ? Object.keys(value) : [])]) void view[key];
  return found.tools > before ? view : value;
}

/** As `watchTools`, into a recorder that the caller has. */
export function watchInto<T extends object>(tools: T, recorder: Recorder): T {
  const found = { tools: 0 };
  const watched = watch(tools, undefined, recorder, found);
  if (found.tools === 0) {
    const fix =
      "Pass an object or a list of functions, an instance with methods, or tools with execute, invoke or call.";
    throw new PrivacyPeekError("USAGE", "watchTools was given no tools.", fix);
  }
  return watched as T;
}

/** Gives back the same tools, and a trace of every call that is made through them. */
export function watchTools<T extends object>(tools: T): Watched<T> {
  const recorder = createRecorder();
  return { tools: watchInto(tools, recorder), trace: recorder.trace };
}
