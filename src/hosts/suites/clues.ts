import { CLUE_OPTIONS, resolveClueOptions } from "../../clues/options.js";
import type { GameRecord } from "../../clues/record.js";
import type { SuiteDefinition } from "../../run/suite.js";

export default {
  settings: async (sources) => resolveClueOptions(CLUE_OPTIONS, sources),
  open: async (context) => (await import("../../clues/suite.js")).openClueTests(context),
  conclude: async (out, record) =>
    (await import("../../report/clues/conclude.js")).concludeGame(out, record as GameRecord),
} satisfies SuiteDefinition;
