import { PrivacyPeekError } from "../core/errors.js";
import { onAbort } from "../models/waiting.js";

export class TimedOut extends PrivacyPeekError {
  constructor(seconds: number, noun: string) {
    super("AGENT", `The ${noun} timed out after ${seconds} s.`, "Fix what hangs, or raise the timeout option.");
  }
}

export interface Deadline {
  /** Aborts at the time limit, or when the run stops. */
  signal: AbortSignal;
  /** Rejects as soon as the signal aborts, even where the work ignores it. */
  race<T>(work: () => T | Promise<T>): Promise<T>;
  end(): void;
}

export function startDeadline(seconds: number, run: AbortSignal, noun = "case"): Deadline {
  const controller = new AbortController();
  const { signal } = controller;
  const racing = new Set<(reason: unknown) => void>();
  const abort = (reason: unknown): void => {
    // First, so that the race ends with this reason and not with whatever the work makes of the abort.
    for (const reject of racing) reject(reason);
    controller.abort(reason);
  };
  const timer = setTimeout(() => abort(new TimedOut(seconds, noun)), seconds * 1000);
  const forget = onAbort([run], abort);
  if (run.aborted) abort(run.reason);

  return {
    signal,
    race: (work) =>
      new Promise((resolve, reject) => {
        signal.throwIfAborted();
        racing.add(reject);
        Promise.resolve(work())
          .then(resolve, reject)
          .finally(() => racing.delete(reject));
      }),
    end() {
      clearTimeout(timer);
      forget();
    },
  };
}
