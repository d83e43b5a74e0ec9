import { appendFileSync } from "node:fs";
import { join, relative } from "node:path";
import { unwritable, writeFileAtomic } from "../core/files/write.js";
import { oneLine, printable, shortened } from "../core/text/wording.js";
import type { Conclusion } from "../runner/suite.js";
import { surroundings } from "./surroundings.js";

/** A message that GitHub shows on the run's page. It shows the first ten of each level. */
export interface Annotation {
  level: "error" | "warning" | "notice";
  title: string;
  message: string;
}

/** What a suite makes of a record, beside its exit code and its text for the terminal. */
export interface Outputs<Summary> extends Conclusion {
  /** For summary.json. */
  summary?: Summary;
  /** For summary.md and the step summary. */
  markdown: string;
  /** For report.html. */
  html?: string;
  /** For cases.csv. */
  csv?: string;
  annotations?: readonly Annotation[];
}

const ANNOTATIONS_SHOWN = 10;

/** A path as a person in the working folder would type it. */
export function shownPath(path: string): string {
  const near = relative(surroundings.cwd, path) || ".";
  return oneLine(near.startsWith("..") ? path : near, 1000);
}

/** A workflow command, on one line whatever its message holds. */
function commandOf({ level, title, message }: Annotation): string {
  const escaped = (text: string, special: RegExp): string => text.replace(special, encodeURIComponent);
  const body = printable(shortened(message, 2000)).replace(/##(?=(?:vso)?\[)/g, "# #");
  return `::${level} title=${escaped(oneLine(title), /[%:,]/g)}::${escaped(body, /[%\n]/g)}`;
}

/** Appends to the step summary, where there is one. Returns the lines that the terminal must print. */
function announce(markdown: string, annotations: readonly Annotation[] = []): string[] {
  const { onGitHub, stepSummary } = surroundings;
  const lines = (onGitHub ? ["error", "warning", "notice"] : []).flatMap((level) =>
    annotations
      .filter((each) => each.level === level)
      .slice(0, ANNOTATIONS_SHOWN)
      .map(commandOf),
  );
  if (!stepSummary) return lines;
  try {
    appendFileSync(stepSummary, `\n${markdown}\n`);
    return lines;
  } catch (error) {
    // The verdict stands without it.
    return [...lines, oneLine(`Warning: the step summary ${unwritable(stepSummary, error).message}`, 1000)];
  }
}

/** Writes a run's reports into `out`, and tells CI. Call it once for a run, and print the text that it returns. */
export function deliver<Summary extends { problems: readonly string[] }>(
  out: string,
  outputs: Outputs<Summary>,
): Conclusion {
  const { exitCode, text, summary, markdown, html, csv, annotations } = outputs;
  const files = {
    "cases.csv": csv,
    "report.html": html,
    // Last, so that a run that fails to write the others leaves nothing that says it passed.
    "summary.md": `${markdown}\n`,
    "summary.json": summary && `${JSON.stringify(summary, null, 2)}\n`,
  };
  for (const [name, content] of Object.entries(files)) if (content) writeFileAtomic(join(out, name), content);
  return { exitCode, text: [...announce(markdown, annotations), text].join("\n"), problems: summary?.problems };
}
