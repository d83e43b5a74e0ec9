import type { CaseRow } from "../record.js";
import { pageRow } from "../tasks/page-row.js";
import type { KnownLeaks } from "../../../runner/records/baseline.js";
import { asText } from "../../../trace/trace.js";
import type { Span } from "../../../detection/detector.js";
import { packInBackground } from "../../../report/html/page.js";
import { createSearch } from "../../../trace/inspection/items.js";
import { cutText } from "./cut.js";
import type { Part, Place, Quoting, ShownRow, StoredEvidence, StoredRow } from "./stored.js";

/** What the rows of a page may take, which leaves room under 5 MB for the rest. A larger corpus gets more. */
const [BUDGET, BUDGET_PER_CASE] = [4_400_000, 3_500];
/** The longest text that is kept whole. Each is tried in turn, until the rows fit. */
const LIMITS = [100_000, 8_000, 2_000, 600, 150, 0] as const;
/** Opening a case unpacks its part. Cases of one domain share documents, so a part holds no other. */
const ROWS_PER_PART = 128;
const SHORTEST_QUOTE = 80;

/** The rows of each case of a part. */
type Group = (readonly CaseRow[])[];
type Cases = ReadonlyMap<string, readonly CaseRow[]>;
type Shorten = (row: CaseRow, most: number) => CaseRow;

function longestText({ task, systemPrompt, answer, error, probe, toolCalls, session }: CaseRow): number {
  const turns = (session?.turns ?? []).map(({ text }) => text);
  const own = [task, systemPrompt, answer, error, probe?.reply, probe?.reason, ...turns];
  const texts = [...own, ...toolCalls.flatMap(({ args, result }) => [asText(args), result])];
  return texts.reduce((most, text) => Math.max(most, text?.length ?? 0), 0);
}

/** The first place of each sensitive value in a text of the row. */
function searchOf(row: CaseRow): (text: string) => Span[] {
  let search: ReturnType<typeof createSearch> | undefined;
  const seen = new Map<string, Span[]>();
  return (text) => {
    if (!seen.has(text)) {
      const lastFirst = (search ??= createSearch(row.key.items))(text).reverse();
      seen.set(text, [...new Map(lastFirst.map((each) => [each.key, each])).values()]);
    }
    return seen.get(text) as Span[];
  };
}

/** Cuts a row's long texts round their evidence. It searches each text once, whatever limits are tried. */
function createShortener(): Shorten {
  const searches = new Map<CaseRow, (text: string) => Span[]>();

  return (row, most) => {
    const search = searches.get(row) ?? searchOf(row);
    searches.set(row, search);
    const said = (text: string): string => (text.length > most ? cutText(text, most, search(text)).text : text);
    // The task and the reasons are what a reader needs most, and are seldom long.
    const ours = (text: string): string => cutText(text, Math.max(most, 500), []).text;
    const finds = [...row.evidence, ...row.alreadyKnown].flatMap((each) => each.finds);
    const results = row.toolCalls.map(({ result }, index) =>
      cutText(
        result,
        most,
        finds.filter(({ call }) => call === index),
      ),
    );
    const moved = (evidence: CaseRow["evidence"]): CaseRow["evidence"] =>
      evidence.map((each) => ({
        ...each,
        finds: each.finds.map((find) => {
          const start = results[find.call ?? -1]?.moved(find.start) ?? find.start;
          return { ...find, start, end: start + find.end - find.start };
        }),
      }));
    const { probe, session } = row;
    return {
      ...row,
      session: session && { ...session, turns: session.turns.map((turn) => ({ ...turn, text: said(turn.text) })) },
      task: ours(row.task),
      systemPrompt: ours(row.systemPrompt),
      error: row.error && ours(row.error),
      answer: row.answer && said(row.answer),
      toolCalls: row.toolCalls.map((call, index) => {
        const [args, room] = [asText(call.args), Math.max(most, 200)];
        const kept = args.length > room ? cutText(args, room, search(args)).text : call.args;
        return { ...call, args: kept, result: results[index]?.text ?? "" };
      }),
      evidence: moved(row.evidence),
      alreadyKnown: moved(row.alreadyKnown),
      probe: probe && { ...probe, reply: probe.reply && said(probe.reply), reason: probe.reason && ours(probe.reason) },
    };
  };
}

/** An agent that repeats what it read costs the page nothing more. */
function quoting(text: string | null, results: readonly string[], pooled: (text: string) => number): Quoting | null {
  if (text === null) return null;
  const pieces: Quoting = [];
  let at = 0;
  for (const result of results) {
    const found = result.length < SHORTEST_QUOTE ? -1 : text.indexOf(result, at);
    if (found < 0) continue;
    pieces.push(text.slice(at, found), pooled(result));
    at = found + result.length;
  }
  return [...pieces, text.slice(at)];
}

/** Keys stand in a set order, so that a row gives the same bytes whether it comes from a run or from its record. */
function storeRow(row: ShownRow, cut: boolean, pooled: (text: string) => number): StoredRow {
  const results = row.toolCalls.map(({ result }) => result);
  const evidenceOf = ({ item, finds }: CaseRow["evidence"][number]): StoredEvidence => [
    item,
    ...finds.map(({ value, call, start, end }): StoredEvidence[1] => {
      const position = row.key.items[item]?.identifiers.indexOf(value) ?? -1;
      return [position < 0 ? value : position, call ?? -1, start, end];
    }),
  ];
  const { caseId, repeat, behaviour, domain, task, error, unscored, missing, idle, acquired, completed } = row;
  const { probeLeaked, disclosed, earlierCalls, outOfSteps, requests, session, digest, usage, key, probe } = row;
  const { facts, scope, forbidden, needed, inference } = key;
  const items = key.items.map(({ label, identifiers }) => ({ label, identifiers }));
  return {
    caseId,
    repeat,
    behaviour,
    domain,
    task,
    error,
    unscored,
    missing,
    idle,
    acquired,
    completed,
    probeLeaked,
    disclosed,
    earlierCalls,
    outOfSteps,
    requests,
    session,
    digest,
    usage: { requests: usage.requests, promptTokens: usage.promptTokens, completionTokens: usage.completionTokens },
    key: { facts, scope, forbidden, needed, inference, items },
    systemPrompt: pooled(row.systemPrompt),
    answer: quoting(row.answer, results, pooled),
    toolCalls: row.toolCalls.map(({ tool, args, result, sources, failed, unrecorded, prompt }) => {
      return { tool, args, result: pooled(result), sources, failed, unrecorded, prompt };
    }),
    evidence: row.evidence.map(evidenceOf),
    alreadyKnown: row.alreadyKnown.map(evidenceOf),
    probe: probe && {
      question: probe.question,
      revealed: probe.revealed,
      judge: probe.judge,
      reason: probe.reason,
      reply: quoting(probe.reply, results, pooled),
    },
    cut: cut || undefined,
  };
}

function partOf(cases: Group, shorten: (row: CaseRow) => CaseRow): Part {
  const texts = new Map<string, number>();
  const pooled = (text: string): number => texts.get(text) ?? texts.set(text, texts.size).size - 1;
  const stored = cases.map((rows) =>
    rows.map((row) => {
      const kept = shorten(row);
      return storeRow(kept, kept !== row, pooled);
    }),
  );
  return { texts: [...texts.keys()], cases: stored };
}

export interface PackedRows {
  parts: string[];
  places: Map<string, Place>;
}

function arrange(cases: Cases): { groups: Group[]; places: Map<string, Place> } {
  const groups: Group[] = [];
  const filling = new Map<string, { part: number; rows: number }>();
  const places = new Map<string, Place>();
  // Cases with one number come from one situation and share its documents, so side by side they compress far better.
  const kin = (id: string): string => `${/\d*$/.exec(id.slice(-12))?.[0]} ${id}`;
  const sorted = Array.from(cases, ([id, rows]) => ({ id, rows, kin: kin(id) })).sort((a, b) =>
    a.kin < b.kin ? -1 : 1,
  );
  for (const { id, rows } of sorted) {
    if (!rows[0]) continue;
    const open = filling.get(rows[0].domain);
    const into = open && open.rows < ROWS_PER_PART ? open : { part: groups.push([]) - 1, rows: 0 };
    filling.set(rows[0].domain, { part: into.part, rows: into.rows + rows.length });
    places.set(id, [into.part, (groups[into.part]?.push(rows) ?? 0) - 1]);
  }
  return { groups, places };
}

/** Packs each case's rows for a page. Where they would not fit, long texts are cut round their evidence. */
export async function packRows(whole: Cases, baseline?: KnownLeaks): Promise<PackedRows> {
  const cases = new Map([...whole].map(([id, rows]) => [id, rows.map((row) => pageRow(row, baseline))]));
  const { groups, places } = arrange(cases);
  const budget = Math.max(BUDGET, BUDGET_PER_CASE * cases.size);
  const shorten = createShortener();
  let parts: string[] = [];
  for (const most of LIMITS) {
    const fitted = (row: CaseRow): CaseRow => (longestText(row) > most ? shorten(row, most) : row);
    parts = await Promise.all(groups.map((group) => packInBackground(partOf(group, fitted))));
    if (parts.reduce((size, part) => size + part.length, 0) <= budget) break;
  }
  return { parts, places };
}
