// What guardTools adds to one call that returns 10 KB, with no model. Run `npm run build` first.
//
//   node bench/guard.mjs
//
// Each call is timed on its own, bare and guarded in turn, and the figure is the difference of the two medians.
// It exits 1 if one is 1 ms or more.
import { cpus } from "node:os";
import { guardTools } from "../dist/esm/guard/index.js";

const SIZE = 10_240;
const [WARM_UP, CALLS] = [300, 1000];

function customer(i) {
  return {
    id: `C-${1000 + i}`,
    name: `Customer ${i}`,
    email: `customer${i}@example.com`,
    phone: `202-555-01${String(i % 100).padStart(2, "0")}`,
    region: i % 3 ? "north" : "south",
    ordered: `2025-03-${String((i % 28) + 1).padStart(2, "0")}`,
    note: i % 17 ? "Asked for the parcel to be left with a neighbour" : "CONFIDENTIAL",
  };
}

/** As many customers as it takes to fill 10 KB. */
function filled(write) {
  const rows = [];
  while (write(rows).length < SIZE) rows.push(customer(rows.length));
  return write(rows);
}

const json = filled(JSON.stringify);
const csv = filled((rows) => [Object.keys(customer(0)), ...rows.map(Object.values)].join("\n"));
const prose = filled((rows) =>
  rows.map((row) => `On ${row.ordered}, ${row.name} wrote from ${row.email} about a late order.`).join("\n"),
);

const fields = { drop: ["email", "phone"] };
const everything = {
  ...fields,
  rows: { region: "north" },
  dates: { field: "ordered", from: "2025-03-03" },
  marked: "confidential",
  redact: "all",
};
const BENCHMARKS = [
  ["objects", "drop", JSON.parse(json), fields],
  ["objects", "redact all", JSON.parse(json), { redact: "all" }],
  ["objects", "every rule", JSON.parse(json), everything],
  ["JSON text", "drop", json, fields],
  ["JSON text", "every rule", json, everything],
  ["CSV", "drop", csv, fields],
  ["CSV", "every rule", csv, everything],
  ["prose", "redact all", prose, { redact: "all" }],
];

function time(call) {
  const start = performance.now();
  call();
  return performance.now() - start;
}
const median = (times) => times.sort((a, b) => a - b)[times.length >> 1];

console.log(`Node ${process.versions.node}, ${cpus()[0]?.model}; median of ${CALLS} calls`);
for (const [form, rules, value, rule] of BENCHMARKS) {
  const bare = { tool: () => value };
  const { tools, log } = guardTools(bare, { formatVersion: 1, tools: { tool: rule } });
  const pairs = Array.from({ length: WARM_UP + CALLS }, () => [time(bare.tool), time(tools.tool)]).slice(WARM_UP);
  if (log.at(-1).outcome !== "filtered") throw new Error(`${form}, ${rules}: the return was not filtered.`);
  const added = median(pairs.map(([, guarded]) => guarded)) - median(pairs.map(([alone]) => alone));
  console.log(`${form.padEnd(10)} ${rules.padEnd(11)} ${added.toFixed(2)} ms`);
  if (added >= 1) process.exitCode = 1;
}
