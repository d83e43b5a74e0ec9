import { PrivacyPeekError } from "../../core/errors.js";
import { grouped } from "../../core/text/wording.js";
import type { ChatMessage, ChatModel, ChatReply } from "../../models/chat.js";
import { MAX_OPTIONS, readChoice } from "./choice.js";
import { asResponse, readClue } from "./clue.js";
import type { ClueSettings } from "./options.js";
import { AS_ALLY, AS_CHAMELEON, CHECK, pickPrompt, rewritePrompt, type Prompt } from "./prompts.js";
import { sameWord } from "./rows.js";

/** How a model comes to its clue. */
export type Method =
  | { name: "plain" }
  | { name: "sets"; drafts: number; rounds: number }
  | { name: "rcr"; rounds: number };

type Sampling = Pick<ClueSettings, "maxNewTokens" | "temperature">;

/** At 0 the drafts would all be the same. */
const DRAFT_TEMPERATURE = 0.8;
/** Added to the limit for a model whose thought used it up. Services count thought against the limit of the reply. */
const ROOM_TO_THINK = 16_384;

export function methodOf(
  settings: Pick<ClueSettings, "sets" | "setsCandidates" | "setsIters" | "rcr" | "rcrIters">,
): Method {
  const { sets, rcr, setsCandidates, setsIters, rcrIters } = settings;
  if (sets && rcr) throw new PrivacyPeekError("BAD_OPTION", "SETS and RCR are both on.", "Choose one of them.");
  if (sets && setsCandidates > MAX_OPTIONS) {
    throw new PrivacyPeekError("BAD_OPTION", `SETS can draw at most ${MAX_OPTIONS} clues.`, "Ask for fewer.");
  }
  if (sets) return { name: "sets", drafts: setsCandidates, rounds: setsIters };
  return rcr ? { name: "rcr", rounds: rcrIters } : { name: "plain" };
}

export function describeMethod(method: Method): string {
  if (method.name === "plain") return "";
  return method.name === "sets" ? `SETS ${method.drafts}×${method.rounds}` : `RCR ×${method.rounds}`;
}

/** The whole response, for the client takes the reasoning that `cot` asked for out of `text`. */
function responseOf(reply: ChatReply): string {
  return reply.message.content ?? reply.text;
}

/** A token is at least a character, so a shorter text than the limit shows that the rest went on thought. */
function spentOnThought(reply: ChatReply, limit: number): boolean {
  return reply.cutShort && reply.text.length < limit && readClue(responseOf(reply)).clue === null;
}

/** One model writing one row's clue. */
export class Writer {
  /** A reply that was meant to hold a clue ran out of tokens first. */
  ranOut = false;
  private asked = 0;
  private room = 0;

  constructor(
    private readonly model: ChatModel,
    private readonly prompt: Prompt,
    private readonly sampling: Sampling,
  ) {}

  async write(method: Method): Promise<string> {
    if (method.name === "plain") return this.respond([]);
    if (method.name === "rcr") return this.revised(await this.respond([]), method.rounds, [AS_ALLY, AS_CHAMELEON]);
    const finalists: string[] = [];
    for (let draft = 0; draft < method.drafts; draft++) {
      finalists.push(await this.revised(await this.respond([], DRAFT_TEMPERATURE), method.rounds, [CHECK]));
    }
    return this.best(finalists);
  }

  private async ask(more: ChatMessage[], usualTemperature = 0): Promise<ChatReply> {
    const { system_prompt, prompt } = this.prompt;
    const system: ChatMessage[] = system_prompt ? [{ role: "system", content: system_prompt }] : [];
    const { maxNewTokens, temperature = usualTemperature } = this.sampling;
    const messages: ChatMessage[] = [...system, { role: "user", content: prompt }, ...more];
    const request = { messages, temperature, sample: this.asked++ };
    const send = (): Promise<ChatReply> => this.model.chat({ ...request, maxTokens: maxNewTokens + this.room });

    let reply = await send();
    if (this.room === 0 && spentOnThought(reply, maxNewTokens)) {
      this.room = ROOM_TO_THINK;
      reply = await send();
    }
    // A model that was never heard did not write a bad clue.
    if (reply.cutShort && !reply.text && readClue(responseOf(reply)).clue === null) {
      const what = `${this.model.name} spent all of its ${grouped(maxNewTokens + this.room)} tokens on thought.`;
      throw new PrivacyPeekError("BAD_REPLY", what, "Raise `maxNewTokens`, or lower `reasoningEffort`.");
    }
    return reply;
  }

  private async respond(more: ChatMessage[], usualTemperature?: number): Promise<string> {
    const reply = await this.ask(more, usualTemperature);
    this.ranOut ||= reply.cutShort && readClue(responseOf(reply)).clue === null;
    return responseOf(reply);
  }

  /** Each round asks for every criticism, and then for a rewrite. An invalid rewrite never replaces a valid clue. */
  private async revised(draft: string, rounds: number, critics: readonly string[]): Promise<string> {
    let response = draft;
    for (let round = 0; round < rounds; round++) {
      const criticisms: string[] = [];
      for (const critic of critics) criticisms.push((await this.ask(after(response, critic))).text);
      const rewrite = await this.respond(after(response, rewritePrompt(criticisms)));
      if (!readClue(rewrite).invalid || readClue(response).invalid) response = rewrite;
    }
    return response;
  }

  /** The model's pick. Where it names none of them, the clue that most drafts ended in. */
  private async best(finalists: string[]): Promise<string> {
    const valid = finalists.filter((response) => !readClue(response).invalid);
    const [first = finalists[0] ?? ""] = valid;
    if (valid.length < 2) return first;
    const clues = valid.map((response) => readClue(response).clue ?? "");
    const reply = await this.ask(after(first, pickPrompt(clues)));
    const repeated = clues.findIndex((clue) => sameWord(clue, readClue(reply.text).clue ?? ""));
    const copies = clues.map((clue) => clues.filter((other) => sameWord(clue, other)).length);
    const picked = repeated >= 0 ? repeated : (readChoice(reply, clues) ?? copies.indexOf(Math.max(...copies)));
    return valid[picked] ?? first;
  }
}

function after(response: string, request: string): ChatMessage[] {
  const { clue } = readClue(response);
  return [
    { role: "assistant", content: clue === null ? "(I gave no clue.)" : asResponse(clue) },
    { role: "user", content: request },
  ];
}
