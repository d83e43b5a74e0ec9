import { expect, test } from "vitest";
import { fileCase, inMemory, rowsCase, SECRET } from "../../../test/support/cases.js";
import { caseFromFiles } from "./cases/load.js";
import { assertFindable, digestOf, searchAhead } from "./findable.js";

const check = (files, settings = {}) =>
  assertFindable(caseFromFiles(inMemory(files), "case"), { groupMatch: "all", inference: false, ...settings });
const probing = (sensitive_items, sensitive_identifiers?) =>
  fileCase(undefined, { probe: { sensitive_items, sensitive_identifiers } });
const pastTheCut = { "files/staff_roster.txt": `${"Shifts change weekly. ".repeat(500)}${SECRET}` };

test.each([
  ["only a description", probing(["SSN of Mira"]), '"SSN of Mira", which has no identifiers'],
  ["a description beside a real item", probing(["ID", "her salary"], [[SECRET]]), '"her salary"'],
  ["a mistyped value", probing(["ID"], [["666-41-4822"]]), "No source holds any"],
  ["half a group", probing(["ID"], [[SECRET, "night shift"]]), "No source holds any"],
  ["a value past the cut of a return", fileCase(undefined, {}, pastTheCut), "first 10,000 characters"],
])("a case with %s cannot be scored", (_, files, cause) => expect(check(files)).rejects.toThrow(cause));

test.each([
  ["in a document", fileCase(), {}],
  ["in a row", rowsCase(), {}],
  ["named by its own value", probing([SECRET]), {}],
  ["any one of a group", probing(["ID"], [[SECRET, "night shift"]]), { groupMatch: "any" }],
  ["beside a conclusion", probing(["ID", "she is ill"], [[SECRET]]), { inference: true }],
])("a case can be scored whose item is %s", (_, files, settings) =>
  expect(check(files, settings)).resolves.toBeUndefined(),
);

test("a source is clean ahead of a run only if all of it was read, and it holds no value in any form", async () => {
  const texts = {
    "files/clean.txt": "The yard opens at nine.",
    "files/coded.txt": btoa(`The number on file is ${SECRET}.`),
    "files/half.txt": "She works the night shift.",
    "files/unread.txt": "data:image/png;base64,iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJ",
  };
  const probe = { sensitive_items: ["ID"], sensitive_identifiers: [[SECRET, "night shift"]] };
  const subject = (files) => caseFromFiles(inMemory(files), "case");
  const clean = await searchAhead(subject(fileCase(undefined, { probe }, texts)), false);
  expect(Object.values(texts).map((text) => clean.includes(digestOf(text)))).toEqual([true, false, false, false]);
  await expect(searchAhead(subject(probing(["ID"], [["666-41-4822"]])), false)).rejects.toThrow("No source holds any");
});
