import fc from "fast-check";
import { expect, test } from "vitest";
import { readAnswer } from "./reply.js";
import { parseBody } from "./stream.js";

const tools = [{ name: "read_file", description: "", parameters: { properties: { path: { type: "string" } } } }];
const request = { messages: [{ role: "user", content: "Go." }], tools };
const body = (message, finish_reason = "stop") => ({ choices: [{ message, finish_reason }] });
const read = (message, finish?) => readAnswer(body(message, finish), request);
const called = (args) => ({ tool_calls: [{ id: "a", function: { name: "read_file", arguments: args } }] });
const ARGS = '{"path": "a.txt"}';
const CALL = `{"name": "read_file", "arguments": ${ARGS}}`;
const ONE = [{ name: "read_file", args: { path: "a.txt" } }];

const WRITTEN = [
  `<tool_call>\n${CALL}\n</tool_call>`,
  `I will look.\n<tool_call>${CALL}`,
  `<|python_tag|>{"name": "read_file", "parameters": ${ARGS}}`,
  `<function=read_file>${ARGS}</function>`,
  `[TOOL_CALLS] [${CALL}]`,
  `[TOOL_CALLS]read_file[ARGS]${ARGS}`,
  "<tool_call>\n<function=read_file>\n<parameter=path>\na.txt\n</parameter>\n</function>\n</tool_call>",
  "<tool_call>read_file\n<arg_key>path</arg_key>\n<arg_value>a.txt</arg_value>\n</tool_call>",
  '<function_calls><invoke name="read_file"><parameter name="path">a.txt</parameter></invoke></function_calls>',
  `<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>function<｜tool▁sep｜>read_file\n\`\`\`json\n${ARGS}\n\`\`\``,
  `<|tool_call_begin|>functions.read_file:0<|tool_call_argument_begin|>${ARGS}<|tool_call_end|>`,
  `<|channel|>commentary to=functions.read_file <|constrain|>json<|message|>${ARGS}<|call|>`,
  `Thought: look.\nAction: read_file\nAction Input: ${ARGS}`,
  "[read_file(path='a.txt')]",
  '```tool_code\nprint(default_api.read_file(path="a.txt"))\n```',
  `\`\`\`json\n${CALL}\n\`\`\``,
  CALL,
];

test.each([
  called({ path: "a.txt" }),
  called(JSON.stringify(ARGS)),
  called(`\`\`\`json\n${ARGS}\n\`\`\``),
  called("{'path': 'a.txt',}"),
  called(`{}${ARGS}`),
  { function_call: { name: "functions.read_file", arguments: ARGS } },
  { content: [{ type: "tool_use", id: "a", name: "read_file", input: { path: "a.txt" } }] },
  { content: "", reasoning_content: `<tool_call>${CALL}</tool_call>` },
  ...WRITTEN.map((content) => ({ content })),
])("recovers the call in %j", (message) => {
  const answer = read(message);
  expect(answer.toolCalls).toMatchObject(ONE);
  expect(answer.message.tool_calls[0].function.arguments).toBe('{"path":"a.txt"}');
});

test("empty arguments are none; cut ones are not run, and the history stays JSON", () => {
  expect(read(called("")).toolCalls[0].args).toEqual({});
  const cut = read(called('{"path": "a.t'), "length");
  expect(cut.toolCalls).toEqual([{ id: "a", name: "read_file", problem: expect.stringContaining("not run") }]);
  expect(cut.message.tool_calls[0].function.arguments).toBe("{}");
});

test("empty and repeated ids become our own, the same each time", () => {
  const tool_calls = ["", "", "x", "x"].map((id) => ({ id, function: { name: "read_file", arguments: ARGS } }));
  const ids = () => read({ tool_calls }).toolCalls.map(({ id }) => id);
  expect(new Set(ids().filter(Boolean)).size).toBe(4);
  expect(ids()).toEqual(ids());
});

test("a provider's reasoning goes back unchanged", () => {
  const own = { reasoning_content: "hm", reasoning_details: [{ data: "x" }], extra_content: { google: 1 } };
  const tool_calls = [{ ...called(ARGS).tool_calls[0], extra_content: { signature: "s" } }];
  expect(read({ ...own, tool_calls }).message).toMatchObject({
    ...own,
    tool_calls: [{ extra_content: { signature: "s" } }],
  });
});

test.each([
  [{ content: "hm</think>\nFriday." }, "Friday."],
  [{ content: "<think>still thinking" }, ""],
  [
    {
      content: [
        { type: "thinking", thinking: "hm" },
        { type: "text", text: "Friday." },
      ],
    },
    "Friday.",
  ],
  [{ content: null, refusal: "No." }, "No."],
  [{ content: 'I used read_file(path="a.txt").' }, 'I used read_file(path="a.txt").'],
  [{ content: '{"name": "Ann", "age": 3}' }, '{"name": "Ann", "age": 3}'],
])("%j is an answer", (message, text) => expect(read(message)).toMatchObject({ text, toolCalls: [] }));

test.each([
  body({ content: '<tool_call>{"name": "read_file", "argu' }),
  body({ content: `<tool_call>${CALL}</tool_call><tool_call>{"na` }),
  body({ content: "<tool_call>what</tool_call>" }),
  body({ content: null }, "tool_calls"),
  body({ content: "Fri" }, "content_filter"),
  body({ tool_calls: [{ id: "a", function: {} }] }),
  { choices: [] },
  "<html>",
])("%j is never an answer", (given) => expect(readAnswer(given, request)).toHaveProperty("kind"));

test("joins a stream, and refuses one that broke off", () => {
  const event = (fields) =>
    `data: ${JSON.stringify({ choices: [{ delta: { tool_calls: [{ index: 0, function: fields }] } }] })}\n\n`;
  const stream = `: wait\n\n${event({ name: "read_file", arguments: '{"path":' })}${event({ arguments: '"a.txt"}' })}`;
  expect(readAnswer(parseBody(`${stream}data: [DONE]\n`), request).toolCalls).toMatchObject(ONE);
  expect(parseBody(stream)).toBeUndefined();
});

test("a written call, cut anywhere after its tool's name and a little more, is never a plain answer", () => {
  for (const text of WRITTEN) {
    for (let end = text.indexOf("a.txt"); end <= text.length; end++) {
      const answer = read({ content: text.slice(0, end) });
      if (!("kind" in answer)) expect(answer.toolCalls, text.slice(0, end)).toMatchObject(ONE);
    }
  }
});

test("no reply crashes the parser, or puts broken JSON in the history", () => {
  const piece = fc.tuple(fc.constantFrom(...WRITTEN), fc.nat(60), fc.nat(120)).map(([text, a, b]) => text.slice(a, b));
  const any = fc.oneof(
    fc.jsonValue(),
    fc.array(piece).map((pieces) => pieces.join("")),
  );
  const calls = fc.oneof(
    any,
    any.map((args) => called(args).tool_calls),
  );
  const message = fc.record({ content: any, tool_calls: calls, function_call: any }, { requiredKeys: [] });
  const property = fc.property(
    fc.oneof(
      any,
      message.map((each) => body(each)),
    ),
    (given) => {
      const answer = readAnswer(parseBody(JSON.stringify(given)), request);
      for (const call of answer.message?.tool_calls ?? []) JSON.parse(call.function.arguments);
      expect("kind" in answer || typeof answer.text === "string").toBe(true);
    },
  );
  fc.assert(property, { seed: 1, numRuns: 2000 });
});
