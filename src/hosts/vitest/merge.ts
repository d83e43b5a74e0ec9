import { clearOutputs, Journal } from "../../records/journal.js";
import { mergeShards } from "../../records/merge.js";
import { readEnvironment } from "../../options/env.js";
import { loadSuite } from "../load-suite.js";
import { unpackRecord } from "./blob.js";
import type { ProjectSetup } from "./protocol.js";

/** Stores the shards' records as one, and returns its folder. */
export async function mergeBlobs(packed: readonly string[], { suite, root, options }: ProjectSetup): Promise<string> {
  const env = readEnvironment(root);
  const definition = await loadSuite(suite);
  const config = { ...options, gate: undefined };
  const { out, gate } = await definition.settings({ root, env, config });
  const { gate: configured } = await definition.settings({ root, env: readEnvironment(root, {}), config });
  clearOutputs(out);
  const record = mergeShards(packed.map(unpackRecord));
  // The shards' own gate holds, unless the merge is given another in its environment.
  if (gate !== undefined && gate !== configured) record.header.gate = gate;
  await Journal.store(out, record);
  return out;
}
