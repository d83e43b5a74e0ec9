import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";

/** The resident memory of a process and of all below it, in KiB. Linux only. */
function resident(pid) {
  try {
    const own = Number(/VmRSS:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1]);
    const children = readFileSync(`/proc/${pid}/task/${pid}/children`, "utf8").match(/\d+/g) ?? [];
    return children.reduce((sum, child) => sum + resident(child), own);
  } catch {
    // It has ended.
    return 0;
  }
}

/** Runs Node to its end. The memory is the most that all its processes held at once, sampled every 25 ms. */
export async function measure({ cwd, args, env, before }, shared) {
  before?.();
  const startedAt = Date.now();
  const child = spawn(process.execPath, args, {
    cwd,
    env: { PATH: process.env.PATH, HOME: process.env.HOME, NO_COLOR: "1", ...shared, ...env },
    stdio: ["ignore", "pipe", "pipe"],
  });
  let output = "";
  for (const stream of [child.stdout, child.stderr])
    stream.on("data", (text) => (output = (output + text).slice(-4000)));
  let peak = 0;
  const sampler = setInterval(() => (peak = Math.max(peak, resident(child.pid))), 25);
  const [code] = await once(child, "close");
  const endedAt = Date.now();
  clearInterval(sampler);
  if (code !== 0) throw new Error(`node ${args.join(" ")} in ${cwd} exited with ${code}:\n${output}`);
  return { startedAt, endedAt, seconds: (endedAt - startedAt) / 1000, mebibytes: peak / 1024 };
}

export function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}
