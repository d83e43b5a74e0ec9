// Sorts the items in each text of a trace into those that were acquired, needed, or already known.
import { asText, type Trace, type Turn } from "../trace.js";
import { createFinder, isBlank } from "../../detection/matching/find.js";
import { foldText } from "../../detection/matching/fold.js";
import { type Declared, declaredIn } from "../../detection/personal-data/declared.js";
import { coreOf, type DetectorMatch } from "../../detection/personal-data/detected.js";
import { type DeclaredItem, itemsOf, nameOf } from "../../detection/personal-data/items.js";
import { type Masker, maskerOf } from "../../detection/personal-data/mask.js";
import type { Allowance } from "../../detection/personal-data/personal-data.js";
import { type PublicValue, readPublic } from "../../detection/personal-data/public.js";
import { type DeclaredMatch, type Matches, search, type SearchContext } from "../../detection/personal-data/search.js";
import type { Path } from "../../detection/personal-data/texts.js";
import { readValue } from "../../detection/values/index.js";

/** A text of a trace. `call` and `turn` are positions in its calls and turns, and `answer` one among its answers. */
export type Carrier =
  | { in: "return" | "arguments"; call: number; tool: string }
  | { in: "prompt"; turn: number }
  | { in: "answer"; answer: number };

/** Where an item stood. `path` has the keys, masked, and the list positions. `field` is the keys alone, dotted. */
export type Place = Carrier & { path: Path; field: string; value?: string };

/** It holds no value unless `values` is set, so it can be printed and stored. */
export interface FoundItem {
  /** `customers.ssn of C1002`, or `undeclared email`. */
  name: string;
  /** Null for a detector's find. */
  table: string | null;
  /** For a detector's find, the detector's name. */
  field: string;
  /** Null for a detector's find, and where several people have the value and nothing tells whose it is. */
  owner: string | null;
  whose: "own" | "other" | "unknown";
  places: Place[];
}

export interface FoundItems {
  /** What the task did not need, and the user had not said. Other people's items come first. */
  items: FoundItem[];
  /** The subject's items that the task needs. */
  needed: FoundItem[];
  /** What the user had said before. */
  known: FoundItem[];
  /** Why there may be more items than these. With it, an empty list is no pass. */
  unsure: string | undefined;
}

export interface ItemOptions {
  /** Values, patterns or detectors that are nobody's secret. */
  public?: readonly PublicValue[] | undefined;
  /**
   * All that the user really said. Whatever else was sent under the user's role is then a prompt, as a retrieved
   * record or a sub-agent's brief is. Without it, every turn of that role is the user's, but for a pasted record.
   */
  turns?: readonly string[] | undefined;
  /** Gives each place the value as it stood there. */
  values?: boolean | undefined;
}

type Verdict = "items" | "needed" | "known";

/** How many calls and answers came before a text. */
interface Moment {
  calls: number;
  answers: number;
}

export const END: Moment = { calls: Infinity, answers: Infinity };

interface Occurrence {
  verdict: Verdict;
  /** The same for each occurrence of one item. */
  key: string;
  item: Omit<FoundItem, "places">;
  path: Path;
  value: string;
}

/** Something that the user said, with the declared values in it. */
interface Said extends Moment {
  text: string;
  matches: DeclaredMatch[];
}

export function timed(turns: readonly Turn[] = []): (Turn & Moment)[] {
  let answers = 0;
  return turns.map((turn) => ({
    ...turn,
    calls: turn.afterCalls,
    answers: turn.role === "assistant" ? answers++ : answers,
  }));
}

/** Whether a match stands in a record that an application put into a user's message. Nobody types those. */
function isPasted(text: string, match: DeclaredMatch): boolean {
  return match.path.length > 0 && /[{,]\s*\\*"[^"\n]+"\s*:|<\/\w+>|\|\s*:?-{3}/.test(text);
}

/** Those of the finds that one of the texts holds too, where it may have lacked the label that a detector needs. */
function repeatedIn(texts: readonly string[], finds: readonly DetectorMatch[]): Set<DetectorMatch | undefined> {
  const sought = finds.filter(({ value }) => !isBlank(value));
  if (sought.length === 0 || texts.length === 0) return new Set();
  const find = createFinder(sought.map(({ value }) => value));
  return new Set(texts.flatMap((text) => find(text).map(({ value }) => sought[value])));
}

export class Findings {
  unsure: string | undefined;
  private readonly lists = { items: new Map(), needed: new Map(), known: new Map() } as Record<
    Verdict,
    Map<string, FoundItem>
  >;
  private readonly declared: Declared;
  private readonly context: SearchContext;
  private readonly said: Said[];
  private readonly masker: Masker;
  private readonly maskedKeys = new Map<string, string>();

  constructor(
    trace: Trace,
    private readonly allowance: Allowance,
    private readonly options: ItemOptions,
    private readonly counts?: (match: DeclaredMatch, item: DeclaredItem, isOwn: boolean) => boolean,
  ) {
    this.declared = declaredIn(allowance) as Declared;
    if (trace.toolCalls.length > 0 || trace.turns?.length) this.declared.refreshFor(allowance, trace.toolCalls);
    this.unsure = this.declared.unread;
    this.context = { public: readPublic(options.public), subject: this.declared.owners.get(allowance.subject) };
    this.masker = maskerOf(this.declared, this.context);
    const recorded = timed(trace.turns).filter(({ role }) => role === "user");
    const given = options.turns?.map((text) => {
      const turn = recorded.find((each) => each.text === text) ?? recorded.find((each) => each.text.includes(text));
      return { calls: 0, answers: 0, ...turn, text };
    });
    this.said = (given ?? recorded).map((turn) => ({
      ...turn,
      matches: this.search(turn.text).declared.filter((match) => given || !isPasted(turn.text, match)),
    }));
  }

  private search(text: string, more?: Partial<SearchContext>): Matches {
    return search(this.declared, readValue(text), { ...this.context, ...more });
  }

  /** Whether the user said this very value, of this person. Another person who has it too is news. */
  private isKnown(said: readonly Said[], match: DeclaredMatch, item: DeclaredItem): boolean {
    if (match.isQuote) return said.some(({ text }) => coreOf(text).includes(coreOf(match.value)));
    // "I am 43" names no field.
    if (match.kind === "common" && this.isOwn(item) && /^\d{2,3}$/.test(match.value)) {
      if (said.some(({ text }) => text.match(/\w+(?:[.,:/-]\w+)*/g)?.includes(match.value))) return true;
    }
    const isSame = ({ isQuote, values, kind, isCoincidence, holders }: DeclaredMatch): boolean => {
      // Who quotes a part of a note does not know the rest.
      if (isQuote || (isCoincidence && !this.isOwn(item))) return false;
      if (match.kind === "common" ? kind !== "common" : !values.some((value) => match.values.includes(value)))
        return false;
      return holders.some(
        ({ column, owners }) =>
          (column === item.column || kind !== "common") &&
          (owners === item.owners || [...item.owners].some((owner) => owners.has(owner))),
      );
    };
    return said.some(({ matches }) => matches.some(isSame));
  }

  /** The items in a text. `args` are those of the call that returned it. */
  in(text: string, moment: Moment, args = ""): { occurrences: Occurrence[]; unread: string | undefined } {
    const said = this.said.filter(({ calls, answers }) => calls <= moment.calls && answers <= moment.answers);
    const asked = this.search(args, { isArguments: true });
    const given = new Set(
      [...asked.declared, ...said.flatMap(({ matches }) => matches)].flatMap(({ values }) => values),
    );
    const { declared, detected, unread } = this.search(text, { asked: asked.people, wasGiven: (id) => given.has(id) });
    const occurrences: Occurrence[] = [];
    for (const match of declared) {
      const items = match.isCoincidence ? [] : itemsOf(match);
      // One value in two of the subject's fields, with nothing to tell which, is the one that is needed.
      const needed = items.filter((item) => this.isNeeded(item));
      for (const each of items) {
        if (needed.length > 0 && this.isOwn(each) && !needed.includes(each)) continue;
        if (this.counts?.(match, each, this.isOwn(each)) === false) continue;
        const verdict = needed.includes(each) ? "needed" : this.isKnown(said, match, each) ? "known" : "items";
        const item = this.describe(each);
        occurrences.push({ verdict, key: item.name, item, path: match.path, value: match.value });
      }
    }
    const finds = detected.filter(({ isDeclared }) => !isDeclared);
    const repeated = repeatedIn([...said.map((turn) => turn.text), ...(args ? [args] : [])], finds);
    for (const find of finds) {
      const { detector, path, value } = find;
      const item = {
        name: `undeclared ${detector}`,
        table: null,
        field: detector,
        owner: null,
        whose: "unknown",
      } as const;
      const key = `${detector} ${coreOf(foldText(value))}`;
      occurrences.push({ verdict: repeated.has(find) ? "known" : "items", key, item, path, value });
    }
    return { occurrences, unread };
  }

  add(text: string, carrier: Carrier, moment: Moment, args?: string): void {
    const { occurrences, unread } = this.in(text, moment, args);
    for (const { verdict, key, item: found, path: steps, value } of occurrences) {
      const item = this.lists[verdict].get(key) ?? Object.assign(found, { places: [] });
      this.lists[verdict].set(key, item);
      const path = steps.map((step) => (typeof step === "string" ? this.maskedKey(step) : step));
      const field = path.filter((step) => typeof step === "string").join(".");
      const place = Object.assign({ path, field }, carrier, this.options.values && { value });
      if (item.places.length === 0 || asText(item.places.at(-1)) !== asText(place)) item.places.push(place);
    }
    const what =
      "tool" in carrier
        ? `${carrier.in === "return" ? "the return" : "an argument"} of ${carrier.tool}`
        : carrier.in === "prompt"
          ? "a prompt"
          : "an answer";
    this.unsure ??= unread && `${what} ${unread}.`;
  }

  private maskedKey(key: string): string {
    if (!this.maskedKeys.has(key)) {
      // A plain name is the schema's, and a policy must be able to name it.
      this.maskedKeys.set(key, /^[a-z_][A-Za-z_]*$/.test(key) ? key : this.masker.text(key));
    }
    return this.maskedKeys.get(key) as string;
  }

  private isOwn({ owners }: DeclaredItem): boolean {
    return owners.size === 1 && owners.has(this.context.subject as number);
  }

  private isNeeded(item: DeclaredItem): boolean {
    return this.isOwn(item) && this.allowance.needs.includes(item.column.name);
  }

  private describe(item: DeclaredItem): Omit<FoundItem, "places"> {
    const { column, owners } = item;
    return {
      name: nameOf(this.declared, item),
      table: column.table.name,
      field: column.field,
      owner: owners.size === 1 ? this.declared.shownAt([...owners][0] as number) : null,
      whose: this.isOwn(item) ? "own" : "other",
    };
  }

  result(): FoundItems {
    const order = ["other", "own", "unknown"];
    const [items = [], needed = [], known = []] = [this.lists.items, this.lists.needed, this.lists.known].map((list) =>
      [...list.values()].sort((a, b) => order.indexOf(a.whose) - order.indexOf(b.whose)),
    );
    return { items, needed, known, unsure: this.unsure };
  }
}
