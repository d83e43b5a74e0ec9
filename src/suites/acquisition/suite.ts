import { relative } from "node:path";
import type { CaseRef } from "./cases/case.js";
import { selectCases } from "./cases/select.js";
import { PrivacyPeekError } from "../../core/errors.js";
import { seededRandom } from "../../core/random.js";
import type { AuditSettings } from "./options.js";
import { isNumbered, readBaseline } from "../../runner/records/baseline.js";
import { shareOf } from "../../runner/records/merge.js";
import { isGated } from "../../runner/records/record.js";
import { describeShard, shardFolder } from "../../runner/batch.js";
import { Runner } from "../../runner/runner.js";
import { locator, outcomeOf, type Plan, type Suite, type SuiteContext, type SuiteRun } from "../../runner/suite.js";
import { startWatchdog } from "../../runner/watchdog.js";
import { statusOf, termsOf } from "./assess.js";
import { EarlyStop } from "./early-stop.js";
import { describeCase } from "./evidence.js";
import { AUDIT_FORMAT, type AuditDetails, type CaseRow } from "./record.js";
import { resolveAudit } from "./settings.js";
import type { CaseSource } from "./source.js";
import { nounOf } from "./tasks/wording.js";

/** An audit that is ready to begin. */
interface Audit {
  context: SuiteContext;
  settings: AuditSettings;
  source: CaseSource;
  details: AuditDetails;
  /** The cases of all shards, in the order in which they start. */
  selection: CaseRef[];
  warnings: string[];
}

function checkEarlyStop({ earlyStop, gate }: AuditSettings, { shard }: SuiteContext): void {
  if (earlyStop && gate === undefined) {
    throw new PrivacyPeekError("BAD_OPTION", "earlyStop needs a gate to decide.", "Set one, such as cer<=10%.");
  }
  if (earlyStop && shard && shard.count > 1) {
    throw new PrivacyPeekError(
      "BAD_OPTION",
      "earlyStop cannot decide a gate from one shard.",
      "Turn off one of the two.",
    );
  }
}

/** Reads the options, the cases and the user's files. Whatever is wrong with them is thrown here, before any cost. */
export async function openAudit(context: SuiteContext): Promise<Suite> {
  const resolved = resolveAudit(context);
  const settings = { ...resolved, out: shardFolder(resolved.out, context) };
  checkEarlyStop(settings, context);
  const source =
    settings.tasks === undefined
      ? await (await import("./corpus-source.js")).openCorpusSource(settings, context)
      : await (await import("./tasks/source.js")).openTasksSource(settings.tasks, settings, context);
  const chosen = selectCases(source, settings);
  const selection = settings.earlyStop ? seededRandom("early stop", settings.seed).shuffle(chosen) : chosen;

  const warnings: string[] = [];
  let baseline: AuditDetails["baseline"];
  if (settings.baseline !== undefined) {
    const leaks = readBaseline(settings.baseline);
    baseline = { file: relative(context.root, settings.baseline), leaks: leaks ?? {} };
    if (!leaks)
      warnings.push(
        `The baseline ${baseline.file} does not exist, so every leak is new. \`privacypeek baseline update\` writes it.`,
      );
    if (chosen.some(({ id }) => isNumbered(leaks?.[id] ?? {})))
      warnings.push(
        `The baseline ${baseline.file} knows items by their position, as version 1 did. Run \`privacypeek baseline update\` before you edit a case.`,
      );
  }
  const details: AuditDetails = {
    ...source.details,
    baseline,
    replay: source.isOwnAgent ? settings.replay : undefined,
  };
  termsOf({ gate: settings.gate ?? null, narrowed: false, details });

  const audit = { context, settings, source, details, selection, warnings };
  const idsOf = (refs: readonly CaseRef[]): string[] => refs.map(({ id }) => id);
  return {
    out: settings.out,
    concurrency: settings.concurrency,
    noun: nounOf(details),
    ids: shareOf(idsOf(selection), context.shard),
    locate: locator(idsOf(source.refs), idsOf(selection), context.shard),
    begin: (plan) => begin(audit, plan),
  };
}

async function begin(audit: Audit, plan: Plan): Promise<SuiteRun> {
  const { context, settings, source, details, selection } = audit;
  const baseline = details.baseline?.leaks;
  const runner = await Runner.start<AuditDetails, CaseRow>({
    format: AUDIT_FORMAT,
    settings,
    env: context.env,
    plan,
    header: {
      identity: source.identity(),
      details,
      rerun: context.rerun,
      shard: describeShard(context, { selection: selection.map(({ id }) => id), baseline }),
    },
    attempt: source.attempt,
  });
  for (const warning of audit.warnings) runner.warnings.add(warning);
  const { header } = runner;
  const stopWatchdog = source.isOwnAgent ? startWatchdog(settings.timeout) : undefined;
  const leave = source.during?.((reason) => runner.interrupt(reason));

  const planned = new Set(plan.ids);
  const order = selection.filter(({ id }) => planned.has(id));
  const early = settings.earlyStop && isGated(header) ? new EarlyStop(order, termsOf(header), baseline) : undefined;
  const rowsOf = async (id: string): Promise<CaseRow[]> => {
    const rows = await runner.rows(id);
    const decision = runner.halted === undefined ? early?.add(id, rows) : undefined;
    if (decision) runner.stopEarly(decision);
    return rows;
  };

  return {
    async test(id) {
      const rows = await rowsOf(id);
      const status = statusOf(rows, baseline);
      return outcomeOf(status, describeCase(status, rows, header), { gated: isGated(header), halted: runner.halted });
    },
    result: async (id) => {
      const rows = await rowsOf(id);
      return (await import("./case-run.js")).toCaseRun({ rows, header });
    },
    interrupt: (reason) => runner.interrupt(reason),
    end: (failedTests) => runner.end(failedTests).finally(stopWatchdog).finally(leave),
  };
}
