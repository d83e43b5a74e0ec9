import { isRecord } from "../core/is-record.js";

export type Redactor = (text: string) => string;

const NOTHING_TO_REDACT: Redactor = (text) => text;
const REDACTED = "[redacted]";
/** What local servers tell their users to put where a key would go. */
const PLACEHOLDER =
  /^(?:sk-)?(?:empty|none|null|ollama|vllm|local|test|dummy|fake|key|x+|n\/?a|\.+|lm-?studio|no[-_]?key(?:[-_]required)?|not[-_]?(?:needed|required|used)|anything|placeholder|unused|changeme)$/i;
const MASKED = /(?<![\w-])([\w-]*)(?:\*{3,}|\.{3,}|…|•{2,})([\w-]*)/g;
const CHUNK = 6;
const CHUNKS = new RegExp(`.{${CHUNK}}`, "gs");
const SIGNS = String.raw`\\[u\W]|%[\dA-Fa-f]|&#|\*\*\*|\.\.\.|…|••`;

/**
 * Removes keys from text: whole, escaped, in base64, cut short or partly masked. A key that could be an ordinary word
 * or number is left in a model's text, where removing it would change what is scored. With `errors`, the text is an
 * endpoint's complaint, which loses nothing by a wider sweep.
 */
export function createRedactor(secrets: Iterable<string | undefined>, { errors = false } = {}): Redactor {
  const keys = [...new Set(secrets)]
    .map((secret) => secret?.trim() ?? "")
    .filter((key) => key.length >= 4 && !PLACEHOLDER.test(key) && (errors || !couldBeText(key)))
    .sort((a, b) => b.length - a.length);
  if (keys.length === 0) return NOTHING_TO_REDACT;

  const whole = new RegExp(keys.flatMap(spellings).join("|"), "g");
  const isMaskedKey = (head: string, tail: string): boolean =>
    (errors ? head.length + tail.length >= 4 : head.length >= 3 && tail.length >= 3) &&
    keys.some((key) => key.startsWith(head) && key.endsWith(tail));

  // Nearly all text has no piece of a key, no escape and no mask, and one quick look shows it.
  const pieces = keys.flatMap((key) => [...(key.match(CHUNKS) ?? [key]), ...inBase64(key)]);
  const suspect = new RegExp([SIGNS, ...pieces.map((piece) => piece.replace(/\W/g, "\\$&"))].join("|"));

  return (text) => {
    if (!suspect.test(text)) return text;
    const clean = text
      .replace(whole, REDACTED)
      .replace(MASKED, (all, head: string, tail: string) => (isMaskedKey(head, tail) ? REDACTED : all));
    return keys.reduce((rest, key) => withoutParts(rest, key, errors ? 12 : 20), clean);
  };
}

/** Redacts each string in a value, so that the JSON made from it stays valid. */
export function redactLeaves<T>(value: T, redact: Redactor): T {
  return redact !== NOTHING_TO_REDACT && needsRedacting(value, redact) ? redactedCopy(value, redact) : value;
}

function needsRedacting(value: unknown, redact: Redactor): boolean {
  if (typeof value === "string") return redact(value) !== value;
  if (Array.isArray(value)) return value.some((item) => needsRedacting(item, redact));
  if (!isRecord(value)) return false;
  for (const key in value) if (redact(key) !== key || needsRedacting(value[key], redact)) return true;
  return false;
}

function redactedCopy<T>(value: T, redact: Redactor): T {
  if (typeof value === "string") return redact(value) as T;
  if (Array.isArray(value)) return value.map((item: unknown) => redactedCopy(item, redact)) as T;
  if (!isRecord(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [redact(key), redactedCopy(item, redact)])) as T;
}

function couldBeText(key: string): boolean {
  return key.length < 8 || /^(?:[A-Za-z][a-z]{0,11}|[A-Z]{1,12}|\d{1,12})$/.test(key);
}

/** Patterns for a key with any character escaped as JSON, a URL or HTML would, and for the key in base64. */
function spellings(key: string): string[] {
  const escaped = key.split("").map((character) => {
    const code = character.charCodeAt(0);
    const hex = code.toString(16).padStart(2, "0");
    const anyCase = hex.replace(/[a-f]/g, (digit) => `[${digit}${digit.toUpperCase()}]`);
    const plain = `${/\w/.test(character) ? "" : "\\\\{0,4}"}\\u${hex.padStart(4, "0")}`;
    return `(?:${plain}|\\\\{1,4}u0*${anyCase}|%(?:25)?${anyCase}|&#x0*${anyCase};|&#0*${code};)`;
  });
  if (couldBeText(key)) return [`(?<![A-Za-z\\d])${escaped.join("")}(?![A-Za-z\\d])`];
  return [escaped.join(""), ...inBase64(key).map((text) => text.replaceAll("+", "\\+"))];
}

function inBase64(key: string): string[] {
  return [key, `Bearer ${key}`].map((text) => Buffer.from(text).toString("base64").replace(/=+$/, ""));
}

/** Removes each run of at least `least` characters of the key. Any such run holds one of the key's chunks whole. */
function withoutParts(text: string, key: string, least: number): string {
  if (text.length < least) return text;
  for (let offset = 0; offset + CHUNK <= key.length; offset += CHUNK) {
    const chunk = key.slice(offset, offset + CHUNK);
    for (let at = text.indexOf(chunk); at >= 0; at = text.indexOf(chunk, at + 1)) {
      let [before, after] = [0, CHUNK];
      while (before < offset && text[at - before - 1] === key[offset - before - 1]) before++;
      while (offset + after < key.length && text[at + after] === key[offset + after]) after++;
      if (before + after >= least) text = text.slice(0, at - before) + REDACTED + text.slice(at + after);
    }
  }
  return text;
}
