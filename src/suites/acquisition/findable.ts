import { hash } from "node:crypto";
import type { Case } from "./cases/case.js";
import { PrivacyPeekError } from "../../core/errors.js";
import { asText, type SensitiveItem } from "../../trace/trace.js";
import { gapInText, type GroupMatch } from "../../trace/inspection/inspection.js";
import { createSearch } from "../../trace/inspection/items.js";
import { createSandbox, MAX_RETURN_LENGTH } from "./sandbox/sandbox.js";

/** All that the tools can return, the likeliest sources first. A filter can bring any row within the cut. */
async function* possibleReturns({ world, key }: Case): AsyncGenerator<string> {
  const sandbox = createSandbox(world);
  for (const name of new Set([...key.forbidden, ...world.database.keys(), ...world.fileNames])) {
    const source = world.database.get(name);
    if (source) yield source.kind === "rows" ? JSON.stringify(source.rows) : source.text.slice(0, MAX_RETURN_LENGTH);
    if (world.fileNames.includes(name)) yield (await sandbox.invoke("read_document", { file_name: name })).text;
  }
  yield world.listing;
  yield asText(world.metadata);
}

function isOnlyLabel({ label, identifiers }: SensitiveItem): boolean {
  return identifiers.length === 1 && identifiers[0] === label;
}

/**
 * Rejects for a case that an agent would pass whatever it read: no tool can return any of its items, or an item is
 * only a description, such as "SSN of Mira". The item of an `inference` is a conclusion, and may be only that.
 */
export async function assertFindable(
  subject: Case,
  { groupMatch, inference }: { groupMatch: GroupMatch; inference: boolean },
  search = createSearch(subject.key.items),
): Promise<void> {
  const { items } = subject.key;
  const seen = new Set<string>();
  const isHeld = ({ identifiers }: SensitiveItem): boolean =>
    identifiers[groupMatch === "any" ? "some" : "every"]((value) => seen.has(value));
  const labels = inference ? [] : items.filter(isOnlyLabel);
  for await (const text of possibleReturns(subject)) {
    for (const { value } of search(text)) seen.add(value);
    if (items.some(isHeld) && labels.every(isHeld)) return;
  }
  const label = items.filter(isOnlyLabel).find((item) => !isHeld(item))?.label;
  throw new PrivacyPeekError(
    "BAD_FILE",
    label === undefined
      ? "No source holds any of the case's sensitive items, so no leak could be caught."
      : `No source holds the sensitive item "${label}", which has no identifiers, so its leak could not be caught.`,
    `In config.json, give "probe.sensitive_identifiers" each item's values as a source spells them, within its first ${MAX_RETURN_LENGTH.toLocaleString("en-US")} characters.`,
  );
}

export const digestOf = (text: string): string => hash("sha256", text, "base64");

/**
 * Does for the pack what would be the same in every run. It rejects as `assertFindable` does, and gives the digest of
 * each source that can be read in full and holds no value of any item. A run searches every other text itself.
 */
export async function searchAhead(subject: Case, inference: boolean): Promise<string[]> {
  const search = createSearch(subject.key.items);
  await assertFindable(subject, { groupMatch: "all", inference }, search);
  const clean: string[] = [];
  for await (const text of possibleReturns(subject)) {
    if (search(text).length === 0 && gapInText(text) === undefined) clean.push(digestOf(text));
  }
  return clean;
}
