import type { Tool, ToolSet } from "ai";
import { PrivacyPeekError } from "../core/errors.js";
import { asText } from "../core/trace.js";
import type { Guard, GuardedCall, GuardOptions } from "../guard/engine.js";
import { type Guarded, guardWith } from "../guard/guard-tools.js";
import type { Policy } from "../guard/policy.js";
import { createRecorder } from "../tools/watch-recorder.js";
import type { Watched } from "../tools/watch.js";
import { guarding, passError, watching, type Passage } from "./checkpoint.js";
import { refuseUnseen } from "./faults.js";

// The model gets the last value that `execute` gives, after `toModelOutput`, or the message of what it throws.

type Execute = NonNullable<Tool["execute"]>;
type ToModelOutput = NonNullable<Tool["toModelOutput"]>;
type ModelOutput = Awaited<ReturnType<ToModelOutput>>;

function mapTools<T extends ToolSet>(tools: T, caller: string, wrap: (tool: Tool, name: string) => Partial<Tool>): T {
  const entries = Array.isArray(tools) ? [] : Object.entries<Tool>(tools ?? {});
  if (entries.length === 0) {
    throw new PrivacyPeekError("USAGE", `${caller} was given no tools.`, "Pass an object of AI SDK tools, by name.");
  }
  refuseUnseen(
    caller,
    entries.flatMap(([name, tool]) => (typeof tool?.execute === "function" ? [] : name)),
  );
  return Object.fromEntries(entries.map(([name, tool]) => [name, { ...tool, ...wrap(tool, name) }])) as T;
}

function worded(error: unknown): string {
  return error instanceof Error ? error.message : asText(error);
}

/** Runs a tool. `each` sees every value that it gives, and `last` the one that the model gets. */
function follow(
  run: () => unknown,
  passage: Passage,
  { each = (value) => value, last }: { each?: (value: unknown) => unknown; last?: (value: unknown) => Promise<void> },
): unknown {
  const fail = (error: unknown): never => {
    throw passError(passage, error, worded(error));
  };
  let returned: unknown;
  try {
    returned = run();
  } catch (error) {
    fail(error);
  }
  if (!(Symbol.asyncIterator in Object(returned))) {
    return Promise.resolve(returned).then(async (value) => {
      await last?.(value);
      return each(value);
    }, fail);
  }
  return (async function* () {
    let value: unknown;
    try {
      for await (value of returned as AsyncIterable<unknown>) yield each(value);
    } catch (error) {
      fail(error);
    }
    await last?.(value);
  })();
}

/** Gives back the same tools, and a trace of what the model is given through them. */
export function watchTools<T extends ToolSet>(tools: T): Watched<T> {
  const recorder = createRecorder();
  const checkpoint = watching(recorder);
  const watched = mapTools(tools, "watchTools", (tool, name) => ({
    execute(input, options) {
      const passage = checkpoint({ tool: name, args: input });
      const last = async (output: unknown): Promise<void> => {
        const shaped = await tool.toModelOutput?.({ toolCallId: options?.toolCallId, input, output });
        passage.returned(shaped === undefined ? output : "value" in shaped ? shaped.value : shaped);
      };
      return follow(() => tool.execute?.(input, options), passage, { last });
    },
  }));
  return { tools: watched, trace: recorder.trace };
}

function withNotice(output: ModelOutput, notice: string): ModelOutput {
  if (output.type === "content") return { ...output, value: [...output.value, { type: "text", text: notice }] };
  if (output.type === "text" || output.type === "error-text")
    return { ...output, value: `${output.value}\n\n${notice}` };
  return "value" in output ? { type: "text", value: `${asText(output.value)}\n\n${notice}` } : output;
}

/** The policy names the fields of what `execute` gives, so it comes first. The tool's own wording must keep its notice. */
function guardTool(tool: Tool, name: string, guard: Guard): Partial<Tool> {
  const checkpoint = guarding(guard);
  const filtered = new WeakMap<object, { value?: unknown; notice: string }>();
  const filter = (call: GuardedCall, returned: unknown): unknown => {
    const { given, value, notice, decision } = guard.filter(call, returned);
    if (notice !== undefined && Object(given) === given) {
      filtered.set(given as object, { ...(decision.outcome === "filtered" && { value }), notice: `[${notice}]` });
    }
    return given;
  };
  const execute: Execute = (input, options) => {
    const call = { tool: name, args: input };
    const passage = checkpoint(call);
    if (passage.refusal === undefined) {
      return follow(() => tool.execute?.(input, options), passage, { each: (value) => filter(call, value) });
    }
    if (!tool.toModelOutput) return passage.refusal;
    const refused = { _withheld: passage.refusal };
    filtered.set(refused, { notice: passage.refusal });
    return refused;
  };
  const toModelOutput: ToModelOutput = async (options) => {
    const shape = tool.toModelOutput as ToModelOutput;
    const known = filtered.get(options.output);
    if (!known) return shape.call(tool, options);
    const bare = { type: "text" as const, value: known.notice };
    try {
      return "value" in known
        ? withNotice(await shape.call(tool, { ...options, output: known.value }), known.notice)
        : bare;
    } catch {
      // It needed a field that is withheld. The unshaped return may hold what it would have left out.
      return bare;
    }
  };
  return { execute, ...(tool.toModelOutput && { toModelOutput }) };
}

/** Gives back the same tools, under a policy or the path of its file. */
export function guardTools<T extends ToolSet>(
  tools: T,
  policy: Policy | string,
  options: GuardOptions = {},
): Guarded<T> {
  return guardWith(policy, options, (guard) => ({
    tools: mapTools(tools, "guardTools", (tool, name) => guardTool(tool, name, guard)),
    names: Object.keys(tools),
  }));
}
