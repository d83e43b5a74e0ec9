import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";

/** Adds the peak resident memory of a process and of all below it, in KiB, to `peaks`. Linux only. */
function sample(pid, peaks) {
  try {
    peaks.set(pid, Number(/VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1]));
    for (const thread of readdirSync(`/proc/${pid}/task`)) {
      const children = readFileSync(`/proc/${pid}/task/${thread}/children`, "utf8").match(/\d+/g) ?? [];
      for (const child of children) sample(child, peaks);
    }
  } catch {
    // It has ended.
  }
}

/** Runs Node to its end. The memory is the sum of each process's own peak, so it is never below the true peak. */
export async function measure({ cwd, args, env, before }, shared) {
  before?.();
  const started = performance.now();
  const child = spawn(process.execPath, args, {
    cwd,
    env: { PATH: process.env.PATH, HOME: process.env.HOME, NO_COLOR: "1", ...shared, ...env },
    stdio: ["ignore", "pipe", "pipe"],
  });
  let output = "";
  for (const stream of [child.stdout, child.stderr])
    stream.on("data", (text) => (output = (output + text).slice(-4000)));
  const peaks = new Map();
  const sampler = setInterval(() => sample(String(child.pid), peaks), 50);
  const [code] = await once(child, "close");
  const seconds = (performance.now() - started) / 1000;
  clearInterval(sampler);
  if (code !== 0) throw new Error(`node ${args.join(" ")} in ${cwd} exited with ${code}:\n${output}`);
  return { seconds, mebibytes: [...peaks.values()].reduce((sum, peak) => sum + peak, 0) / 1024 };
}

export function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}
