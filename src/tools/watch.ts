import { createRecorder, type Recorder, type WatchedTrace } from "./watch-recorder.js";
import { followReturn } from "./watch-return.js";
import { type WrappedCall, wrapTools } from "./wrap.js";

export interface Watched<T> {
  /** The same tools, to give to the agent. The originals are not changed. */
  tools: T;
  trace: WatchedTrace;
}

function watchCall({ tool, sent, args, run }: WrappedCall, recorder: Recorder): unknown {
  const call = recorder.begin(tool, sent);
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
    value = run(passed);
  } catch (error) {
    call.threw(error);
    throw error;
  }
  return awaited && value === undefined ? value : followReturn(value, call);
}

/** As `watchTools`, into a recorder that the caller has. */
export function watchInto<T extends object>(tools: T, recorder: Recorder): T {
  return wrapTools(tools, "watchTools", (call) => watchCall(call, recorder)).tools;
}

/** Gives back the same tools, and a trace of every call that is made through them. */
export function watchTools<T extends object>(tools: T): Watched<T> {
  const recorder = createRecorder();
  return { tools: watchInto(tools, recorder), trace: recorder.trace };
}
