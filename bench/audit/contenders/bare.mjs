// The floor: the same requests through the openai package, with no test runner, no scoring and no report.
import { cases, converse } from "./conversation.mjs";

const queue = cases.values();
await Promise.all(
  Array.from({ length: 64 }, async () => {
    for (const each of queue) await converse(each);
  }),
);
