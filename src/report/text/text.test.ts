import { parse } from "csv-parse/sync";
import fc from "fast-check";
import MarkdownIt from "markdown-it";
import { expect, test } from "vitest";
import { oneLine, printable } from "../../core/text/wording.js";
import { toCsv } from "./csv.js";
import { code, fenced, table, text } from "./markdown.js";

const PIECES = [
  ..."`*_~|\\<>&[]()!#=+-@\"',;:$ \t\n\ra1.",
  ...["```", "~~~", "<img src=x>", "</details>", "<!--", "&amp;", "[a](b)", "https://a.example", "www.a.example"],
  ...["a@b.example", "\u001b[2J", "\u202e", "1. ", "---", "    "],
];
const words = fc.array(fc.constantFrom(...PIECES), { maxLength: 12 }).map((pieces) => pieces.join(""));
const check = (holds) => fc.assert(fc.property(words, holds), { seed: 4, numRuns: 600 });
const markdown = new MarkdownIt({ html: true });
const inlinesOf = (source) => markdown.parse(source, {}).flatMap(({ children }) => (children ? [children] : []));

test("text reads as itself, in a paragraph and in a table, and makes no markup", () =>
  check((given) => {
    fc.pre(oneLine(given) !== "");
    const cells = inlinesOf(table(["head", "last"], [[text(given), "end"]]));
    expect(cells.at(-1)[0].content).toBe("end");
    expect(markdown.parse(text(given), {}).map(({ type }) => type)).toEqual([
      "paragraph_open",
      "inline",
      "paragraph_close",
    ]);
    for (const tokens of [inlinesOf(text(given))[0], cells[2]]) {
      expect(tokens.map(({ type }) => type)).toEqual(["text"]);
      expect(tokens[0].content.replaceAll("\u2060", "")).toBe(oneLine(given));
    }
  }));

test("text holds nothing that GitHub would link", () => {
  expect(text("@octocat a@b.example #12 https://a.example www.a.example")).not.toMatch(/@\w|(?<!&)#\d|:\/\/|www\./);
});

test("nothing ends a code span or a fence early", () =>
  check((given) => {
    const cells = inlinesOf(table(["head", "last"], [[code(given), "end"]]));
    expect(cells.slice(2).map((tokens) => tokens.map(({ type }) => type))).toEqual([["code_inline"], ["text"]]);
    const blocks = markdown.parse(fenced(given), {});
    expect(blocks.map(({ type, content }) => [type, content])).toEqual([["fence", `${printable(given)}\n`]]);
  }));

test("a CSV cell keeps its words, and is no formula however the file is split", () =>
  check((given) => {
    const csv = toCsv([[given, -1, null, true]]);
    const [[cell, ...rest], ...more] = parse(csv);
    expect([rest, more]).toEqual([["-1", "", "true"], []]);
    expect(cell.replaceAll("'", "")).toBe(printable(given).replaceAll("'", ""));
    for (const piece of cell.split(/[;\t\n]/)) expect(piece).not.toMatch(/^[\s"]*[=+\-@]/);
  }));
