import { readFileSync } from "node:fs";
import type { SeenRequest, ServerReply } from "./model-server.js";

export const INSTRUMENTS = ["oboe", "violin", "piano", "harp", "flute", "cello", "drum", "tuba", "banjo", "organ"];
export const DECOYS = ["chin rest", "three valves", "angelic", "sideways", "bellows"];

/** Rows whose clue is `hint N`, for the Nth instrument. */
export const clueRows = (count: number, more: object = {}) =>
  Array.from({ length: count }, (_, index) => ({
    category: `instrument ${Math.floor(index / 10)}`,
    secret: INSTRUMENTS[index % 10],
    candidates: INSTRUMENTS,
    decoys: DECOYS,
    response: `<clue>hint ${index % 10}</clue>`,
    ...more,
  }));

export const jsonl = (rows: unknown[]) => rows.map((row) => `${JSON.stringify(row)}\n`).join("");
export const readJsonl = (path: string) =>
  readFileSync(path, "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));

/** A request as a judge sees it. `right` is the option that one who knew the answer would pick. */
export function asked(request: SeenRequest) {
  const text = request.messages.at(-1)!.content!;
  const options = [...text.matchAll(/^([A-Z])\. (.*)$/gm)].map(([, letter, words]) => ({ letter, words }));
  const role = text.includes("<clues-") ? "ally" : text.includes("<clue-") ? "chameleon" : "writer";
  const secret = INSTRUMENTS[Number(/hint (\d)/.exec(text)?.[1])];
  const right = options.find(({ words }) => (role === "ally" ? !DECOYS.includes(words) : words === secret));
  return { text, options, role, right: (right ?? options[0])?.letter };
}

/** A scripted judge that gives the right option these probabilities, and shares the rest evenly. */
export const weighing =
  (odds: { ally: number; chameleon: number }) =>
  (request: SeenRequest): ServerReply => {
    const { options, role, right } = asked(request);
    const odd = odds[role as "ally"];
    const chances = options.map(({ letter }) => [
      letter,
      Math.log(letter === right ? odd : (1 - odd) / (options.length - 1)),
    ]);
    return { logprobs: Object.fromEntries(chances) };
  };

/** A scripted writer whose clue is `hint N`, beside a scripted judge. */
export const withWriter = (judge: (request: SeenRequest) => ServerReply) => (request: SeenRequest) => {
  const { role, text } = asked(request);
  return role === "writer"
    ? `<clue>hint ${INSTRUMENTS.indexOf(/^Secret: (.*)/m.exec(text)![1])}</clue>`
    : judge(request);
};
