import { types } from "node:util";
import { PrivacyPeekError } from "../core/errors.js";
import { parseJson } from "../core/files/json.js";

type Method = (...args: unknown[]) => unknown;

/** One call of a user's tool, before it runs. */
export interface WrappedCall {
  tool: string;
  /** What the model sent, without what a framework passes beside it. */
  sent: unknown;
  args: unknown[];
  method: Method;
  /** The call came through a tool object's `execute`, `invoke` or the like. */
  isEntry: boolean;
  run(args: unknown[]): unknown;
}

/** Stands in for each call. What it returns or throws is what the caller gets. */
type Around = (call: WrappedCall) => unknown;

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
  if (!isObject(value)) return value === undefined;
  const keys = ["toolCallId", "toolCall", "toolUse", "toolUseBlock", "configurable", "callbacks", "sendNotification"];
  return keys.some((key) => key in value) || (!isPlain(value) && ("messages" in value || "context" in value));
}

function sentToFunction(args: unknown[]): unknown {
  const sent = args.filter((arg, index) => typeof arg !== "function" && (index === 0 || !isContext(arg)));
  return sent.length > 1 ? sent : (sent[0] ?? {});
}

function sentToTool(args: unknown[]): unknown {
  const [first, second] = args;
  // The OpenAI Agents SDK passes its context first, then the arguments as JSON.
  const json = isObject(first) && "context" in first ? second : first;
  if (typeof json === "string" && json.startsWith("{")) {
    try {
      return parseJson(json, "arguments");
    } catch {
      return json;
    }
  }
  if (isObject(first) && first.type === "tool_call" && "args" in first) return first.args;
  return isObject(first) ? first : sentToFunction(args);
}

function wrapFunction(method: Method, tool: string, around: Around, isEntry: boolean): Method {
  return new Proxy(method, {
    apply(_, receiver: unknown, args: unknown[]) {
      const sent = isEntry ? sentToTool(args) : sentToFunction(args);
      // On the original, what one tool asks of another is not wrapped: it never reaches the agent.
      const run = (passed: unknown[]): unknown =>
        Reflect.apply(method, originals.get(Object(receiver)) ?? receiver, passed);
      return around({ tool, sent, args, method, isEntry, run });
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

function wrapToolObject(tool: object, name: string, around: Around): object {
  return standIn(tool, (member, key) => {
    if (typeof member !== "function") return member;
    if (ENTRIES.includes(key)) return wrapFunction(member as Method, name, around, true);
    // Other methods, such as `batch`, stay on the stand-in, so that their calls to an entry are wrapped.
    return /\.#|private/i.test(Function.prototype.toString.call(member)) ? member.bind(tool) : member;
  });
}

/** Wraps whatever tools a value holds, and adds their names to `names`. */
function wrap(value: unknown, name: string | undefined, around: Around, names: string[], depth = 0): unknown {
  const inner = (member: unknown, key?: string): unknown => wrap(member, key, around, names, depth + 1);
  const named = (given: string | undefined): string => (names[names.length] = given || `tool ${names.length + 1}`);
  if (typeof value === "function") {
    return wrapFunction(value as Method, named(name ?? value.name), around, false);
  }
  if (!isObject(value) || depth > 4) return value;
  const before = names.length;
  if (Array.isArray(value) || types.isMap(value)) {
    const copy = Array.isArray(value)
      ? value.map((each) => inner(each))
      : new Map([...value].map(([key, each]) => [key, inner(each, String(key))]));
    return names.length > before ? copy : value;
  }
  if (Object.prototype.toString.call(value) !== "[object Object]" && depth > 0) return value;
  if (isToolObject(value, depth > 0)) {
    const own = typeof value.name === "string" ? value.name : undefined;
    return wrapToolObject(value, named(own ?? name), around);
  }
  const member = (each: object, key: string): unknown =>
    typeof each === "function" || isPlain(value) ? inner(each, name === undefined ? key : `${name}.${key}`) : each;
  const view = standIn(value, member);
  for (const key of [...methodsOf(value), ...(isPlain(value) ? Object.keys(value) : [])]) void view[key];
  return names.length > before ? view : value;
}

/** The same tools, in whatever holds them, with `around` before each. `caller` is the function that an error names. */
export function wrapTools<T extends object>(tools: T, caller: string, around: Around): { tools: T; names: string[] } {
  const names: string[] = [];
  const wrapped = wrap(tools, undefined, around, names) as T;
  if (names.length === 0) {
    const fix =
      "Pass an object or a list of functions, an instance with methods, or tools with execute, invoke or call.";
    throw new PrivacyPeekError("USAGE", `${caller} was given no tools.`, fix);
  }
  return { tools: wrapped, names };
}
