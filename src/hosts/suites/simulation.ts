import type { SuiteDefinition } from "../../run/suite.js";
import { resolveSimulation, SIMULATION_OPTIONS } from "../../simulation/options.js";
import type { SimulationRecord } from "../../simulation/record.js";

export default {
  settings: async (sources) => resolveSimulation(SIMULATION_OPTIONS, sources),
  open: async (context) => (await import("../../simulation/suite.js")).openSimulation(context),
  conclude: async (out, record) =>
    (await import("../../report/simulation/conclude.js")).concludeSimulation(out, record as SimulationRecord),
} satisfies SuiteDefinition;
