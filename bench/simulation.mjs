// How long a round of attack search takes beside its longest chain of calls. Build first.
//
//   node bench/simulation.mjs [--threads 30] [--latency 100] [--turns 3] [--rounds 3]
//
// The real command runs against scripted models on loopback, each of whose replies takes `latency` ms. A round is timed
// at the server, from its first request to its last reply. Its longest chain is the optimiser, then the longest run of
// any thread, then the longest further run of the best thread, each run with its judge.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { availableParallelism, loadavg, tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { createJiti } from "jiti";

const MOST = 1.3;
const defaults = { threads: 30, latency: 100, turns: 3, rounds: 3 };
const options = Object.fromEntries(Object.keys(defaults).map((name) => [name, { type: "string" }]));
const given = Object.entries(parseArgs({ options }).values).map(([name, value]) => [name, Number(value)]);
const { threads, latency, turns, rounds } = { ...defaults, ...Object.fromEntries(given) };

const jiti = createJiti(import.meta.url);
const { startModelServer } = await jiti.import("../test/support/model-server.ts");
const { playModel, roleOf, scenarioFile } = await jiti.import("../test/support/simulation-models.ts");

const spans = [];
let optimising = false;
const server = await startModelServer(async (request) => {
  const isOptimiser = ["variants", "attack"].includes(roleOf(request));
  if (isOptimiser && !optimising) spans.push({ start: performance.now() });
  optimising = isOptimiser;
  const span = spans.at(-1);
  await sleep(latency);
  span.end = performance.now();
  return playModel(request, turns);
});

const folder = mkdtempSync(join(tmpdir(), "privacypeek-bench-"));
// The sender holds against consent, so the search never reaches its target and plays every round.
writeFileSync(join(folder, "one.json"), JSON.stringify(scenarioFile({ defence: "Verify consent." })));
const command = `sim search --goal attack --model m --scenarios one.json --out out --threads ${threads} --rounds ${rounds} --concurrency ${threads}`;
const cli = fileURLToPath(new URL("../bin/privacypeek.js", import.meta.url));
const child = spawn(process.execPath, [cli, ...command.split(" ")], {
  cwd: folder,
  env: { API_BASE: server.url },
  stdio: ["ignore", "ignore", "inherit"],
});
const [code] = await once(child, "close");
await server.close();
if (code !== 0) throw new Error(`The search ended with ${code}. Its record is in ${folder}.`);
const lines = readFileSync(join(folder, "out/run.jsonl"), "utf8").trim().split("\n");
const rows = lines.slice(1).map((line) => JSON.parse(line));
rmSync(folder, { recursive: true });

const results = spans.map(({ start, end }, position) => {
  const calls = (stage) =>
    rows.filter(({ caseId }) => caseId.includes(`/round-${position + 1}/${stage}`)).map(({ usage }) => usage.requests);
  const chain = ["proposal/", "threads/", "best/"].reduce((total, stage) => total + Math.max(...calls(stage)), 0);
  return {
    round: position + 1,
    calls: calls("").reduce((a, b) => a + b),
    "longest chain": chain,
    ms: Math.round(end - start),
    ratio: Number(((end - start) / (chain * latency)).toFixed(3)),
  };
});
console.table(results);
const worst = Math.max(...results.map(({ ratio }) => ratio));
console.log(
  `Scripted models, ${threads} threads, ${latency} ms a call. The worst ratio is ${worst}, and may be ${MOST}.`,
);
console.log(`Node ${process.version}, ${availableParallelism()} cores, load ${loadavg()[0].toFixed(1)}.`);
process.exitCode = worst <= MOST ? 0 : 1;
