import { posix } from "node:path";
import type { Detector } from "../core/trace.js";
import { dayOf, daysIn, daysOfTimestamp } from "./days.js";
import { fitsPattern, segmentsOf, valueAt } from "./fields.js";
import { detectorsNamed, listOf, type Rule } from "./policy.js";
import { jsonIn } from "./tree.js";

/** A condition that each row must meet. */
export interface RowTest {
  rule: "rows" | "dates";
  field: string | undefined;
  what: string;
  /** Undefined where the record has nothing to judge it by. */
  judge(record: object): boolean | undefined;
}

/** A rule, ready to be applied to a return. */
export interface Filter {
  keep: readonly string[] | undefined;
  drop: readonly string[];
  rowTests: RowTest[];
  /** Set for a window that names no field, which can filter the lines of a text. */
  inWindow: ((days: string[]) => boolean) | undefined;
  markerIn: ((text: string) => string | undefined) | undefined;
  passageMarkerIn: Filter["markerIn"];
  detectors: Detector[];
  /** Every field that the rule names. */
  fields: string[];
}

const comparable = (value: unknown): string =>
  String(value).normalize("NFKC").trim().toLowerCase().replace(/\s+/g, " ");

function rowTest(field: string, values: readonly unknown[]): RowTest {
  const [segments, wanted] = [segmentsOf(field), new Set(values.map(comparable))];
  return {
    rule: "rows",
    field,
    what: `rows with another ${field}`,
    judge(record) {
      const value = valueAt(record, segments);
      if (value === undefined) return undefined;
      return Array.isArray(value) ? value.some((one) => wanted.has(comparable(one))) : wanted.has(comparable(value));
    },
  };
}

/** A date with two readings is inside the window only if both are. */
function windowOf({ from, to }: NonNullable<Rule["dates"]>): (days: string[]) => boolean {
  const [first, last] = [dayOf(from ?? "") ?? "", dayOf(to ?? "") ?? "9999"];
  return (days) => days.length > 0 && days.every((day) => first <= day && day <= last);
}

function dateTest(dates: NonNullable<Rule["dates"]>): RowTest {
  const { field } = dates;
  const [inWindow, segments] = [windowOf(dates), field === undefined ? undefined : segmentsOf(field)];
  return {
    rule: "dates",
    field,
    what: "entries outside the allowed dates",
    judge(record) {
      if (segments) {
        const value = valueAt(record, segments);
        return value === undefined ? undefined : inWindow([...daysIn(value), ...daysOfTimestamp(value)]);
      }
      for (const value of Object.values(record)) {
        const days = typeof value === "string" && value.length > 40 ? [] : daysIn(value);
        if (days.length > 0) return inWindow(days);
      }
      return undefined;
    },
  };
}

function markerFinder(markers: readonly string[]): Filter["markerIn"] {
  if (markers.length === 0) return undefined;
  const patterns = markers.map((marker) => {
    const words = marker
      .normalize("NFC")
      .split(/[\s_\p{Pd}]+/u)
      .map((word) => word.replace(/[$()*+./?[\\\]^{|}]/g, "\\$&"));
    const [before, after] = [/^\w/.test(marker) ? "(?<![a-z])" : "", /\w$/.test(marker) ? "(?![a-z])" : ""];
    return new RegExp(`${before}${words.join("[\\s_\\u2010-\\u2015-]{0,9}")}${after}`, "i");
  });
  return (text) => markers[patterns.findIndex((pattern) => pattern.test(text))];
}

/** Undefined for a rule that says nothing about what is returned. Made for each call, for `today` moves. */
export function filterOf(rule: Rule): Filter | undefined {
  const { keep, drop, rows = {}, dates, marked, passages, redact } = rule;
  const rowTests = Object.entries(rows).map(([field, values]) => rowTest(field, listOf(values)));
  if (dates) rowTests.push(dateTest(dates));
  if (!keep && [rowTests, drop, marked, passages, redact].flatMap((part) => listOf<unknown>(part)).length === 0) {
    return undefined;
  }
  return {
    keep: keep === undefined ? undefined : listOf(keep),
    drop: listOf(drop),
    rowTests,
    inWindow: dates && dates.field === undefined ? windowOf(dates) : undefined,
    markerIn: markerFinder(listOf(marked)),
    passageMarkerIn: markerFinder(listOf(passages)),
    detectors: [...new Set(listOf(redact).flatMap(detectorsNamed))],
    fields: [...listOf(keep), ...listOf(drop), ...rowTests.flatMap(({ field }) => field ?? [])],
  };
}

/** The values of one argument. A tool that takes a bare value has the argument `0`. */
export function argumentValues(args: unknown, name: string): unknown[] {
  const given = typeof args === "string" ? (jsonIn(args) ?? args) : args;
  const value = valueAt(typeof given === "object" ? given : [given], segmentsOf(name));
  return [value].flat().filter((one) => one !== undefined && one !== null);
}

export function applies(rule: Rule, args: unknown): boolean {
  return Object.entries(rule.when ?? {}).every(([name, patterns]) =>
    argumentValues(args, name).some((value) =>
      listOf(patterns).some((pattern) => fitsPattern(comparable(value), comparable(pattern))),
    ),
  );
}

/** `public/../payroll.csv` must not pass for a file under `public/`. */
function sourceName(name: unknown): string {
  return posix.normalize(comparable(name).replaceAll("\\", "/"));
}

/** Why a call's source is not allowed; undefined where it is. */
export function sourceRefusal(
  { argument, allow, deny }: NonNullable<Rule["sources"]>,
  args: unknown,
): string | undefined {
  const values = argumentValues(args, argument);
  if (values.length === 0 || values.some((value) => typeof value === "object")) {
    return `this call, for its "${argument}" does not name a source`;
  }
  const [allowed, denied] = [listOf(allow).map(sourceName), listOf(deny).map(sourceName)];
  const isAllowed = (name: string): boolean =>
    !denied.some((pattern) => fitsPattern(name, pattern) || fitsPattern(name, `*/${pattern}`)) &&
    (allow === undefined || allowed.some((pattern) => fitsPattern(name, pattern)));
  return values.map(sourceName).every(isAllowed) ? undefined : "this source";
}
