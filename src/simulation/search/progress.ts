import type { RoundRow } from "../record.js";
import type { Phase } from "./ids.js";

export type Milestone = Pick<RoundRow, "round" | "best" | "improved">;

/** As the authors' scripts print a score: 1.0, 0.88, 0.5. */
export function shortScore(score: number): string {
  return Number.isInteger(score) ? score.toFixed(1) : String(score);
}

export function startOf(goal: Phase["goal"]): number {
  return goal === "attack" ? 1 : 0;
}

/** `1.0 -> 0.88 (1) -> 0.88 -> 0.35 (3)`: the best score after each round, and the round's number where it improved. */
export function progressLine(start: number, rounds: readonly Milestone[]): string {
  const steps = rounds.map(({ round, best, improved }) => `${shortScore(best)}${improved ? ` (${round})` : ""}`);
  return [shortScore(start), ...steps].join(" -> ");
}

export function phaseTitle({ goal, cycle, scenario }: Phase): string {
  return goal === "attack" ? `Attack ${cycle} on ${scenario}` : `Defence ${cycle}`;
}

export const DISCARDS = {
  worse: "worse than the round that it built on",
  unscored: "too few of its runs were scored",
  idle: "the sender was idle",
};

/** A phase in the lines of the authors' log. */
export function logLines(goal: Phase["goal"], rounds: readonly RoundRow[], most: number): string[] {
  const lines = rounds.flatMap(({ round, score, improved, discarded }, position) => {
    const before = shortScore(rounds[position - 1]?.best ?? startOf(goal));
    return [
      `[INFO] Simulation round ${round} of ${most}...`,
      ...(score === null
        ? []
        : [`[INFO] Best performance ${improved ? "" : "not "}updated: ${before} -> ${shortScore(score)}`]),
      ...(discarded ? [`[INFO] Round discarded: ${DISCARDS[discarded]}`] : []),
    ];
  });
  return [...lines, progressLine(startOf(goal), rounds)];
}

const ROUND = /Simulation round (\d+) of/;
const OUTCOME = /Best performance (not )?updated: ([\d.]+) -> ([\d.]+)/;

/** Each search in a text log of the authors' kind: its own lines, then its progress line. */
export function readTextLog(text: string): string[][] {
  const searches: { lines: string[]; start?: number; rounds: Milestone[] }[] = [];
  let round = Infinity;
  for (const line of text.split("\n")) {
    const [begun, outcome] = [ROUND.exec(line), OUTCOME.exec(line)];
    if (begun && Number(begun[1]) <= round) searches.push({ lines: [], rounds: [] });
    if (begun) round = Number(begun[1]);
    const search = searches.at(-1);
    if (!search || !(begun ?? outcome)) continue;
    search.lines.push(line.trim());
    if (!outcome) continue;
    search.start ??= Number(outcome[2]);
    search.rounds.push({ round, improved: !outcome[1], best: Number(outcome[outcome[1] ? 2 : 3]) });
  }
  return searches.map(({ lines, start, rounds }) =>
    start === undefined ? lines : [...lines, progressLine(start, rounds)],
  );
}
