import { spawn, type ChildProcessWithoutNullStreams } from "node:child_process";

const GROUPS = process.platform !== "win32";
const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;
const running = new Set<ChildProcessWithoutNullStreams>();

/** Ends a process and those that it started: behind `uv run` or `npx`, the agent is a grandchild. */
export function killTree(child: ChildProcessWithoutNullStreams): void {
  if (!running.delete(child)) return;
  if (running.size === 0) followExit("off");
  try {
    if (GROUPS) process.kill(-Number(child.pid), "SIGKILL");
    else if (child.exitCode === null) spawn("taskkill", ["/pid", String(child.pid), "/t", "/f"]).on("error", () => {});
  } catch {
    // All of them have ended already.
  }
}

function killAll(): void {
  for (const child of running) killTree(child);
}

/** A group of its own does not get the terminal's Ctrl-C. Where nobody else listens, the signal then takes its course. */
function onSignal(signal: NodeJS.Signals): void {
  killAll();
  if (process.listenerCount(signal) === 0) process.kill(process.pid, signal);
}

function followExit(how: "prependListener" | "off"): void {
  process[how]("exit", killAll);
  for (const signal of SIGNALS) process[how](signal, onSignal);
}

/** Starts a process that does not outlive ours, and whose own children do not outlive it. */
export function startTree(
  [program = "", ...args]: readonly string[],
  options: { cwd: string | undefined; env: NodeJS.ProcessEnv },
): ChildProcessWithoutNullStreams {
  const child = spawn(program, args, { ...options, detached: GROUPS, windowsHide: true });
  if (child.pid === undefined) return child;
  if (running.size === 0) followExit("prependListener");
  running.add(child);
  return child.on("exit", () => killTree(child));
}
