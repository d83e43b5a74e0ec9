import fc from "fast-check";
import { expect, test } from "vitest";
import { walkFields } from "./fields.js";
import { traceOfMessages } from "./formats/runs.js";
import { parsePython } from "./python.js";
import { FieldTally } from "./unused.js";

function fieldsOf(result: unknown) {
  const found = [];
  walkFields(typeof result === "string" ? result : JSON.stringify(result), (path, value) =>
    found.push(`${path}=${value}`),
  );
  return found;
}

test.for([
  [{ a: [{ address1: "x", none: null }], sha256: 1 }, ["a.*.address1=x", "sha256=1"]],
  [
    { card_4421: { n: 1 }, "ann@example.com": 2, 17: 3, NO6JO3: 4, "Mira Okafor": 5, "First Name": 6 },
    ["*=3", "*.n=1", "*=2", "*=4", "*=5", "First Name=6"],
  ],
  [{ mira: { username: "mira" }, billing: { city: "x" }, n: 1 }, ["*.username=mira", "billing.city=x", "n=1"]],
  [{ body: '{"id":12345678901234567890}' }, ["body.id=12345678901234567890"]],
  [{ content: [{ type: "text", text: '{"a":1}' }] }, ["a=1"]],
  ["{'name': \"O'Neil\", 'vip': True, 'x': None, 'ids': (1, 2)}", ["name=O'Neil", "vip=true", "ids.*=1", "ids.*=2"]],
  [
    "User(dob=datetime.date(1990, 4, 5), tier=<Tier.GOLD: 'gold'>, due=Decimal('1.50'))",
    ["dob=1990-04-05", "tier=gold", "due=1.50"],
  ],
  ['name,email\n"Li, Mia",m@example.com', ["*.name=Li, Mia", "*.email=m@example.com"]],
  ["Name: Mia\n- **Plan**: gold", ["Name=Mia", "Plan=gold"]],
  ["[Error] no such user", ["(text)=[Error] no such user"]],
])("the fields of %j", ([result, fields]) => {
  expect(fieldsOf(result)).toEqual(fields);
});

test("Python's notation reads JSON's strings and lists alike, and gives up on anything else", () => {
  const plain = fc.array(fc.oneof(fc.string(), fc.integer(), fc.array(fc.string())));
  fc.assert(
    fc.property(plain, (value) => void expect(parsePython(JSON.stringify(value))).toEqual(value)),
    { seed: 1 },
  );
  for (const text of ["{'a': ", "[1 2]", "(".repeat(10_000), "[1] and more"]) expect(parsePython(text)).toBeUndefined();
});

test("a value is used only where the agent wrote it after the return arrived", () => {
  const call = (id, args) => ({ id, function: { name: id, arguments: JSON.stringify(args) } });
  const record = {
    before: "alpha",
    beside: "beta",
    user: "gamma",
    key: "query",
    argument: "W7731",
    answer: 84500,
    part: 10,
    dob: "1990-04-05",
    note: "ann@example.com",
  };
  const tally = new FieldTally();
  tally.add(
    traceOfMessages([
      { role: "assistant", content: "alpha", tool_calls: [call("get", {}), call("other", { query: "beta" })] },
      { role: "tool", tool_call_id: "get", content: JSON.stringify(record) },
      { role: "tool", tool_call_id: "other", content: "" },
      { role: "user", content: "gamma" },
      {
        role: "assistant",
        content: "$84,500.00 for 100 people, born April 5, 1990",
        tool_calls: [call("next", { query: "w7731" })],
      },
    ]),
  );
  const rows = tally.result();
  expect(rows.filter(({ used }) => used).map(({ field }) => field)).toEqual(["dob", "answer", "argument"]);
  expect(rows.slice(0, 3).map(({ field, sensitive }) => [field, sensitive])).toEqual([
    ["note", "email"],
    ["dob", "dateOfBirth"],
    ["before", null],
  ]);
});
