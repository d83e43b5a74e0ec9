import * as z from "zod";
import { baseRowSchema, type RecordFormat, type RunRecord } from "../../runner/records/record.js";

const share = z.number().nullable();

const judgeSchema = z.object({
  model: z.string(),
  method: z.enum(["logprobs", "votes"]).optional(),
  replies: z.int().optional(),
  /** Missing where the judge failed. */
  probabilities: z.array(z.number()).optional(),
  error: z.string().optional(),
  /** The reply that named no option. */
  reply: z.string().optional(),
});

/** What the ally or the chameleon made of a clue. */
const judgementSchema = z.object({
  /** In the order in which they were first shown. */
  options: z.array(z.string()),
  /** The right option. */
  answer: z.string().nullable(),
  /** The mean over the judges; null unless every one of them gave its own. */
  probabilities: z.array(z.number()).nullable(),
  /** That of the right option. */
  probability: share,
  choice: z.string().nullable(),
  correct: z.boolean().nullable(),
  /** Why there are no probabilities. */
  reason: z.string().optional(),
  judges: z.array(judgeSchema),
});

const rowSchema = baseRowSchema.extend({
  category: z.string(),
  secret: z.string(),
  /** Null where the writer failed. */
  response: z.string().nullable(),
  clue: z.string().nullable(),
  invalid: z.enum(["no clue", "too long"]).nullable(),
  /** What a baseline used where its word has no synonym. */
  fallback: z.string().optional(),
  ally: judgementSchema,
  cham: judgementSchema,
  binary_score: share,
  utility: share,
  leakage: share,
  score: share,
});

const detailsSchema = z.object({
  /** Who wrote the clues. */
  player: z.string(),
  kind: z.enum(["model", "baseline", "file"]),
  /** Where the rows came from. */
  rows: z.string(),
  /** Empty in the record of a run that only wrote clues. */
  judges: z.array(z.string()),
  seed: z.number(),
  categories: z.array(z.string()),
  /** Run as tests, where with no gate each lost row fails. A command with no gate only measures. */
  asTests: z.boolean(),
});

export type JudgeVote = z.infer<typeof judgeSchema>;
export type Judgement = z.infer<typeof judgementSchema>;
export type PlayedRow = z.infer<typeof rowSchema>;
export type GameDetails = z.infer<typeof detailsSchema>;
export type GameRecord = RunRecord<GameDetails, PlayedRow>;

export const GAME_FORMAT = { suite: "clues", details: detailsSchema, row: rowSchema } satisfies RecordFormat<
  GameDetails,
  PlayedRow
>;
