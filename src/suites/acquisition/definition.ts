import type { AuditRecord } from "./record.js";
import { resolveOptions } from "../../core/options/resolve.js";
import { AUDIT_OPTIONS } from "./options.js";
import type { SuiteDefinition } from "../../runner/suite.js";

// Each half is loaded when it is needed: a merge of shards opens no suite, and a shard concludes none.
export default {
  settings: async (sources) => resolveOptions(AUDIT_OPTIONS, sources),
  open: async (context) => (await import("./suite.js")).openAudit(context),
  conclude: async (out, record) => (await import("./report/conclude.js")).concludeAudit(out, record as AuditRecord),
} satisfies SuiteDefinition;
