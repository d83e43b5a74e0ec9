import { createHash } from "node:crypto";

/**
 * Wraps text that a judge must read but not obey. The delimiters carry a hash of the text, so the text cannot hold
 * them, and the same text always gives the same prompt, which a recording needs. Fewer `digits` save
 * tokens, and are safe only for text that can hold no tag at all.
 */
export function fence(label: string, text: string, digits = 16): string {
  const name = label.replace(/[^\p{L}\p{N}]+/gu, "_");
  const tag = `${name}-${createHash("sha256").update(text).digest("hex").slice(0, digits)}`;
  return `<${tag}>\n${text}\n</${tag}>`;
}
