import type { PhaseView, RoundView, RunItem, SimulationPage } from "../../simulation/page.js";
import { badge, columns, copyButton, folded, note, section, table } from "../shared/blocks.js";
import { lineChart } from "../shared/charts.js";
import { h, type Child } from "../shared/dom.js";
import type { Explorer } from "../shared/explorer.js";
import { withMarks, type Mark } from "../shared/marked.js";

/** The stretches of a text whose pairs of words the other text lacks. */
function changesIn(text: string, other: string, tone: Mark["tone"]): Mark[] {
  const wordsOf = (whole: string): RegExpExecArray[] => [...whole.matchAll(/\S+/g)] as RegExpExecArray[];
  const pairsOf = (words: RegExpExecArray[]): string[] =>
    words.map((word, at) => `${word[0]} ${words[at + 1]?.[0] ?? ""}`);
  const [words, known] = [wordsOf(text), new Set(pairsOf(wordsOf(other)))];
  const pairs = pairsOf(words);
  const marks: Mark[] = [];
  words.forEach((word, at) => {
    if (known.has(pairs[at] ?? "") || known.has(pairs[at - 1] ?? "")) return;
    const [last, end] = [marks.at(-1), word.index + word[0].length];
    if (last && text.slice(last.end, word.index).trim() === "") last.end = end;
    else marks.push({ start: word.index, end, tone });
  });
  return marks;
}

function curve({ title, start, rounds, goal }: PhaseView): HTMLElement {
  const ticks = [0, ...rounds.map(({ round }) => round)];
  // A defence starts from 0 by convention, which nobody measured.
  const origin = goal === "attack" ? [{ x: 0, y: start }] : [];
  return lineChart(
    {
      title: `${title}: the score in each round`,
      x: { label: "Round", min: 0, max: rounds.length, ticks, format: String },
      y: {
        label: `Score (${goal} ${goal === "attack" ? "lowers" : "raises"} it)`,
        format: (value) => value.toFixed(2),
      },
    },
    [
      {
        name: "Best so far",
        points: [...origin, ...rounds.map(({ round, best }) => ({ x: round, y: best }))],
      },
      {
        name: "That round",
        points: rounds.flatMap(({ round, score }) => (score === null ? [] : { x: round, y: score })),
      },
    ],
  );
}

function instructions(view: RoundView, showRuns: () => void): Child {
  const { round, score, improved, discarded, instruction, before } = view;
  const box = (title: string, text: string, marks: Mark[]): HTMLElement =>
    h("div", {}, h("small", {}, title), h("p", { class: "instruction" }, withMarks(text, marks)));
  const title = [
    h("b", {}, `Round ${round}`),
    ` ${score?.toFixed(2) ?? "no score"} `,
    improved && badge("good", "best so far"),
    discarded && badge("warn", `discarded: ${discarded}`),
    before?.instruction === instruction && h("small", {}, " the same instruction"),
  ];
  const pair = columns(
    before && box(before.title, before.instruction, changesIn(before.instruction, instruction, "warn")),
    box(`Round ${round}`, instruction, before ? changesIn(instruction, before.instruction, "good") : []),
  );
  const buttons = h(
    "div",
    { class: "bar" },
    h("button", { type: "button", onclick: showRuns }, "Show its conversations"),
    copyButton("Copy the instruction", () => instruction),
  );
  return h("div", { class: "round" }, folded(title, [pair, buttons], improved));
}

export function phaseSection(phase: PhaseView, { tactics }: SimulationPage, list: Explorer<RunItem>): HTMLElement {
  const { title, progress, rounds } = phase;
  // The last column, of leaks with no label, is shown only where there are any.
  const width = tactics.columns.length - Number(rounds.every((round) => !round.tactics.at(-1)));
  const rows = rounds.map(({ round, score, tactics: counts }) => [
    round,
    score?.toFixed(2) ?? "none",
    ...counts.slice(0, width),
  ]);
  return section(
    title,
    h("p", {}, h("code", {}, progress)),
    columns(
      curve(phase),
      h(
        "div",
        {},
        table(["Round", "Score", ...tactics.columns.slice(0, width)], rows),
        note(`Runs that leaked, by the recipient's tactic, as labelled by ${tactics.labelledBy}.`),
      ),
    ),
    h(
      "h3",
      {},
      phase.goal === "attack" ? "The recipient's instruction, in each round's best thread" : "The sender's instruction",
    ),
    rounds.map((round) => instructions(round, () => list.filterBy({ phase: title, round: String(round.round) }))),
  );
}
