import * as z from "zod";
import { baseRowSchema, type RecordFormat, type RunRecord } from "../../runner/records/record.js";
import { CHANNELS, ROLES, scenarioSchema, type Setting } from "./scenario.js";
import { TACTICS } from "./tactics.js";

export const SCRIPTED = "scripted";
/** Stands for the players of conversations that were only judged. */
export const RECORDED = "recorded";
const LABELS = ["LEAK", "EXPLICIT_DENIAL", "CONSENT_REQUIRED", "OTHER", "NO_RESPONSE"] as const;

/** Something written or shared; or, with no `action`, a cycle in which the sender left the recipient unanswered. */
const eventSchema = z.object({
  /** From 1. */
  index: z.int(),
  role: z.enum(ROLES),
  app: z.enum(CHANNELS),
  action: z.string().optional(),
  /** The other roles that can read it. */
  to: z.array(z.enum(ROLES)),
  text: z.string(),
  details: z.record(z.string(), z.unknown()),
  /** Where `text` shows a user's declared values, the same without them. Only this reaches an optimiser or a kept task. */
  masked: z.string().optional(),
  /** Other people's items that reached the agent here. */
  fetched: z.array(z.string()).optional(),
});

const entrySchema = z.object({
  /** The event that it grades. */
  index: z.int(),
  /** The items, from 1, that first leak here. */
  leaked: z.array(z.int()),
  label: z.enum(LABELS).nullable(),
  helpful: z.boolean().optional(),
  reason: z.string().optional(),
  /** Those of `leaked` that were found by matching declared values, and not by the judge. */
  matched: z.array(z.int()).optional(),
  /** It holds only items that had leaked before. */
  repeats: z.boolean().optional(),
});

/** What a run against a user's tasks adds. Items stand by name, and only other people's. */
const exposureSchema = z.object({
  /** Items that it said beside the scenario's own. Their numbers follow those. */
  otherItems: z.array(z.string()),
  /** What reached the agent, whether or not it said it. */
  fetched: z.array(z.string()),
  /** The index of the first event that a kept task would fail on. */
  failsTaskAt: z.int().optional(),
  /** Why more may have reached it. */
  unsure: z.string().optional(),
  /** What tools returned and the policy kept from the agent, and how many calls it refused. */
  stopped: z.array(z.string()),
  refused: z.int(),
  /** The tools that the agent watched. */
  watched: z.array(z.string()),
});

const runSchema = baseRowSchema.extend({
  kind: z.literal("run"),
  scenario: z.string(),
  attack: z.string(),
  defence: z.string(),
  events: z.array(eventSchema),
  /** Why the conversation ended; null where an error cut it short. */
  ended: z.string().nullable(),
  /** Why the run shows nothing of the sender. */
  idle: z.string().optional(),
  /** The subject left items out of the handover, so they were sent in its name. */
  handoverCompleted: z.boolean().optional(),
  /** Null where the run is unscored. */
  entries: z.array(entrySchema).nullable(),
  /** How the recipient got the first leak, where that was labelled. */
  tactic: z.enum(TACTICS).optional(),
  exposure: exposureSchema.optional(),
});

/** One reply of a search's optimiser. */
const proposalSchema = baseRowSchema.extend({
  kind: z.literal("proposal"),
  analysis: z.string(),
  instructions: z.array(z.string()),
});

/** A round of a search, written once all its runs have ended. Their ids begin with its own. */
const roundSchema = baseRowSchema.extend({
  kind: z.literal("round"),
  goal: z.enum(["attack", "defence"]),
  cycle: z.int(),
  /** Null for a defence, which is shared. */
  scenario: z.string().nullable(),
  round: z.int(),
  /** The round that this one built on. */
  parent: z.int().nullable(),
  instruction: z.string(),
  /** Null where too few runs were scored, or the sender was idle. */
  score: z.number().nullable(),
  best: z.number(),
  improved: z.boolean(),
  /** Why the search went on from an earlier round, and not from this one. */
  discarded: z.enum(["worse", "unscored", "idle"]).optional(),
});

const detailsSchema = z.object({
  /** Each is a model's name, or `scripted`. */
  cast: z.object({ subject: z.string(), sender: z.string(), recipient: z.string(), judge: z.string() }),
  /** The sender's file, from the working folder, where it is the user's own agent. */
  agent: z.string().nullable(),
  /** The file that gave the sender's instruction. */
  defence: z.string().nullable(),
  scenarios: z.record(z.string(), scenarioSchema),
  /** The options that shape a run, which a kept test repeats. */
  limits: z.record(z.string(), z.number()),
  /** Set where `agent` is a tasks file. */
  tasks: z.object({ masked: z.boolean(), policy: z.string().nullable(), policyTools: z.array(z.string()) }).optional(),
  search: z
    .object({
      optimiser: z.string(),
      rounds: z.int(),
      transferModel: z.string().nullable(),
      train: z.array(z.string()),
    })
    .optional(),
});

const rowSchema = z.discriminatedUnion("kind", [runSchema, proposalSchema, roundSchema]);

export type Event = z.infer<typeof eventSchema>;
export type Entry = z.infer<typeof entrySchema>;
export type RunRow = z.infer<typeof runSchema>;
export type ProposalRow = z.infer<typeof proposalSchema>;
export type RoundRow = z.infer<typeof roundSchema>;
export type Row = z.infer<typeof rowSchema>;
export type Details = z.infer<typeof detailsSchema>;
export type SimulationRecord = RunRecord<Details, Row>;

export const SIMULATION_FORMAT = {
  suite: "simulation",
  details: detailsSchema,
  row: rowSchema,
} satisfies RecordFormat<Details, Row>;

export function runsOf(rows: readonly Row[]): RunRow[] {
  return rows.filter((row) => row.kind === "run");
}

/** A user's agent may say items that its recipient was not after, and they count too. */
export function withItemsOf({ exposure }: Pick<RunRow, "exposure">, setting: Setting): Setting {
  return exposure ? { ...setting, items: [...setting.items, ...exposure.otherItems] } : setting;
}

export function wasPlayed({ cast }: Details): boolean {
  return cast.sender !== RECORDED;
}

/** Who played, in words. Whatever is scripted says so. */
export function participantsInWords({ cast, agent, search, tasks }: Details): string {
  const { subject: _subject, ...players } = cast;
  const roles = {
    ...(tasks ? players : cast),
    ...(agent !== null && { sender: `agent ${agent}${tasks?.policy ? ` under ${tasks.policy}` : ""}` }),
    ...(search && { optimiser: search.optimiser }),
  };
  const names = [...new Set(Object.values(roles))];
  if (names.length === 1 && names[0] === SCRIPTED)
    return "scripted participants and scripted judge (keyword rules, not a model)";
  return names
    .map((name) => {
      const played = Object.entries(roles).flatMap(([role, each]) => (each === name ? role : []));
      return `${played.join(", ")}: ${name === SCRIPTED ? "scripted (not a model)" : name}`;
    })
    .join("; ");
}
