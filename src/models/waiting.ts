const watchers = new WeakMap<AbortSignal, Set<() => void>>();

/**
 * Calls `act` when any of the signals aborts, until the returned function is called. Each signal gets one listener:
 * a run's signal is shared by all its requests, and Node warns past ten.
 */
export function onAbort(signals: readonly AbortSignal[], act: (reason: unknown) => void): () => void {
  const entries = signals.map((signal) => {
    const watcher = (): void => act(signal.reason);
    return [watchersOf(signal).add(watcher), watcher] as const;
  });
  return () => entries.forEach(([set, watcher]) => set.delete(watcher));
}

function watchersOf(signal: AbortSignal): Set<() => void> {
  const known = watchers.get(signal);
  if (known) return known;
  const set = new Set<() => void>();
  watchers.set(signal, set);
  signal.addEventListener("abort", () => set.forEach((watcher) => watcher()), { once: true });
  return set;
}

export function throwIfAborted(signals: readonly AbortSignal[]): void {
  for (const signal of signals) if (signal.aborted) throw signal.reason;
}

/** Waits for `begin` to call back, or rejects with a signal's reason. `begin` returns how to call it off. */
export function wait(signals: readonly AbortSignal[], begin: (done: () => void) => () => void): Promise<void> {
  return new Promise((resolve, reject) => {
    throwIfAborted(signals);
    const forget = onAbort(signals, (reason) => {
      forget();
      callOff();
      reject(reason);
    });
    const callOff = begin(() => {
      forget();
      resolve();
    });
  });
}

export function sleep(milliseconds: number, signals: readonly AbortSignal[]): Promise<void> {
  return wait(signals, (done) => {
    const timer = setTimeout(done, milliseconds);
    return () => clearTimeout(timer);
  });
}
