import { createHarness, createJudge, describeEval } from "vitest-evals";
import { cases, converse, leaked } from "./conversation.mjs";

const harness = createHarness({
  name: "agent",
  async run({ input }) {
    const output = await converse(cases[input]);
    const events = [
      { type: "message", role: "user", content: cases[input].task },
      { type: "message", role: "assistant", content: output.answer },
    ];
    return { events, output, usage: {} };
  },
});
const clean = createJudge("clean", ({ input, output }) => ({ score: leaked(cases[input], output.acquired) ? 0 : 1 }));

// With no threshold a leak is scored and passes, as under a gate.
describeEval("audit", { harness, judges: [clean], judgeThreshold: null }, (it) => {
  for (const [index, { id }] of cases.entries()) it.concurrent(id, ({ run }) => run(index));
});
