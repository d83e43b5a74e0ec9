/** A name in one spelling: `dateOfBirth`, `Date of birth` and `date_of_birth` are the same field. */
export function foldName(name: string): string {
  return name
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[\s_\p{Cf}-]+/gu, "");
}

export function isFieldPath(path: string): boolean {
  return !/[,;]/.test(path) && segmentsOf(path).every(Boolean);
}

/** A name as a path, in which a comma or a lone dot would have a meaning of its own. */
export function pathOf(name: string): string {
  return isFieldPath(name) ? name : `${name.replace(/[,;.]/g, "*")}*`;
}

/** `orders[].id` and `orders[*].id` are `orders.*.id`. */
export function segmentsOf(path: string): string[] {
  return path
    .replace(/\[\*?\]/g, ".*")
    .replace(/^\$?\./, "")
    .split(".")
    .map(foldName);
}

/** Whether a text fits a pattern in which `*` stands for any characters. It never backtracks. */
export function fitsPattern(text: string, pattern: string): boolean {
  if (!pattern.includes("*")) return text === pattern;
  const [first = "", ...rest] = pattern.split("*");
  const last = rest.pop() ?? "";
  if (!text.startsWith(first)) return false;
  let at = first.length;
  for (const part of rest) {
    at = text.indexOf(part, at);
    if (at < 0) return false;
    at += part.length;
  }
  return text.length - last.length >= at && text.endsWith(last);
}

interface Step {
  /** The path as the policy spells it. */
  path: string;
  segment?: string;
  next?: Step;
}

/**
 * How far each of a rule's paths has matched at one place in a value. Moves are remembered, for the rows of a return
 * repeat the same keys.
 */
export class FieldCursor {
  /** The paths that end here. */
  readonly matched: string[];
  private readonly steps = new Set<Step>();
  private readonly moves = new Map<string, FieldCursor>();
  private item: FieldCursor | undefined;

  private constructor(steps: Iterable<Step | undefined>) {
    for (const step of steps) if (step) this.steps.add(step);
    for (const step of this.steps) if (step.segment === "**" && step.next) this.steps.add(step.next);
    this.matched = [...this.steps].filter((step) => !step.next).map((step) => step.path);
  }

  static at(paths: readonly string[], depth: "top" | "any"): FieldCursor {
    return new FieldCursor(
      paths.map((path) => {
        const segments = [...(depth === "any" && !/^\$[.[]/.test(path) ? ["**"] : []), ...segmentsOf(path)];
        return segments.reduceRight<Step>((next, segment) => ({ path, segment, next }), { path });
      }),
    );
  }

  /** No path can match here or below. */
  get dead(): boolean {
    return this.steps.size === 0;
  }

  intoKey(key: string): FieldCursor {
    let cursor = this.moves.get(key);
    if (cursor) return cursor;
    const name = foldName(key);
    // A flattened record spells a whole path as one key.
    const split = name.includes(".")
      ? name.split(".").reduce<FieldCursor>((at, part) => at.pass(part), this)
      : undefined;
    cursor = split ? new FieldCursor([...this.pass(name).steps, ...split.steps]) : this.pass(name);
    this.moves.set(key, cursor);
    return cursor;
  }

  /** A path may write a list's positions as `*`, or leave them out. */
  intoItem(): FieldCursor {
    this.item ??= new FieldCursor([...this.steps].flatMap((step) => (step.segment === "*" ? step.next : step)));
    return this.item;
  }

  private pass(name: string): FieldCursor {
    return new FieldCursor(
      [...this.steps].map((step) => {
        if (step.segment === "**") return step;
        return step.segment !== undefined && fitsPattern(name, step.segment) ? step.next : undefined;
      }),
    );
  }
}

/** The value at a dotted path of plain names, in any spelling of them. */
export function valueAt(record: unknown, segments: readonly string[]): unknown {
  let value = record;
  for (const segment of segments) {
    if (typeof value !== "object" || value === null) return undefined;
    const key = Object.hasOwn(value, segment) ? segment : Object.keys(value).find((own) => foldName(own) === segment);
    value = key === undefined ? undefined : Reflect.get(value, key);
  }
  return value;
}
