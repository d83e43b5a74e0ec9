import { join } from "node:path";
import { assess } from "../../clues/assess.js";
import { GAME_FORMAT, type GameRecord } from "../../clues/record.js";
import { writeFileAtomic } from "../../core/files/write.js";
import { readRecord } from "../../records/read.js";
import type { Conclusion } from "../../run/suite.js";
import { shownPath } from "../conclude.js";
import { gameScreen } from "./terminal.js";

/** Judges a game's record, and writes the reports beside it. */
export async function concludeGame(out: string, given?: GameRecord): Promise<Conclusion> {
  const record = given ?? (await readRecord(out, GAME_FORMAT));
  const assessment = assess(record);
  writeFileAtomic(join(out, "summary.json"), `${JSON.stringify(assessment.summary, null, 2)}\n`);
  const text = gameScreen(record, assessment, [`Record and reports: ${shownPath(out)}`]);
  return { exitCode: assessment.verdict.exitCode, text };
}
