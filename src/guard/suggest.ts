import { counted } from "../core/text/wording.js";
import type { FieldUse } from "../traces/unused.js";
import { FieldCursor, pathOf } from "./fields.js";
import { type Policy, POLICY_VERSION, type Rule } from "./policy.js";

export interface Suggestion {
  policy: Policy & { tools: Record<string, Rule[]> };
  dropped: FieldUse[];
  /** Sensitive and never used, but in a return that has no fields to drop. */
  skipped: FieldUse[];
}

/** The analysis puts brackets round a name that stands for no single field, such as `(text)`. */
const isField = ({ field }: FieldUse): boolean => !/^[*.]*(?:\((?:text|other fields)\))?$/.test(field);

function reaches(path: string, field: string): boolean {
  let cursor = FieldCursor.at([path], "any");
  return field.split(".").some((name) => (cursor = cursor.intoKey(name)).matched.length > 0);
}

/** A policy that drops each sensitive field that was returned and never used, with the evidence beside it. */
export function suggestPolicy(uses: readonly FieldUse[], traces: number): Suggestion {
  const idle = uses.filter(({ sensitive, used }) => sensitive !== null && used === 0);
  const dropped = idle.filter(isField);
  const rules = new Map<string, Rule[]>();
  for (const { tool, field, returned, sensitive } of dropped) {
    const path = field.split(".").map(pathOf).join(".");
    // A path matches at any depth, so it is tied to the top where it would take a field that is to stay.
    const overreaches = uses.some(
      (other) => other.tool === tool && !dropped.includes(other) && reaches(path, other.field),
    );
    const note = `Looks like ${sensitive}. Returned by ${counted(returned, "call")}, and used after none.`;
    rules.set(tool, [...(rules.get(tool) ?? []), { drop: overreaches ? `$.${path}` : path, note }]);
  }
  const note = `Suggested by privacypeek audit from ${counted(traces, "trace")}. A model can use a value without repeating it, so review each rule.`;
  const policy = { formatVersion: POLICY_VERSION, note, tools: Object.fromEntries(rules) } as const;
  return { policy, dropped, skipped: idle.filter((use) => !isField(use)) };
}
