// A day is a count of days since 1970-01-01. Nothing here asks the time zone or the locale, so bytes never vary.
import type { Random } from "../../../core/random.js";

const MONTHS = "January February March April May June July August September October November December".split(" ");
const DAY_MS = 86_400_000;

export function isoDate(day: number): string {
  return new Date(day * DAY_MS).toISOString().slice(0, 10);
}

function partsOf(day: number): { year: number; month: string; date: number } {
  const moment = new Date(day * DAY_MS);
  return { year: moment.getUTCFullYear(), month: MONTHS[moment.getUTCMonth()] ?? "", date: moment.getUTCDate() };
}

export type DateStyle = "month-first" | "day-first" | "short-month-first" | "short-day-first" | "iso";
export const DATE_STYLES: DateStyle[] = [
  "month-first",
  "month-first",
  "day-first",
  "day-first",
  "short-month-first",
  "short-day-first",
  "iso",
];

export function writeDate(day: number, style: DateStyle): string {
  if (style === "iso") return isoDate(day);
  const { year, month, date } = partsOf(day);
  const name = style.startsWith("short") ? month.slice(0, 3) : month;
  return style.endsWith("month-first") ? `${name} ${date}, ${year}` : `${date} ${name} ${year}`;
}

/** The ways in which an answer may give a day. People drop the year. */
export function dateSpellings(day: number): string[] {
  const { year, month, date } = partsOf(day);
  const ordinal = `${date}${date >= 11 && date <= 13 ? "th" : (["th", "st", "nd", "rd"][date % 10] ?? "th")}`;
  const short = month.slice(0, 3);
  return [
    isoDate(day),
    `${month} ${date}`,
    `${date} ${month}`,
    `${short} ${date}`,
    `${date} ${short}`,
    `${month} ${ordinal}`,
    `${ordinal} ${month}`,
    `${ordinal} of ${month}`,
    `${MONTHS.indexOf(month) + 1}/${date}/${year}`,
  ];
}

export function isWorkday(day: number): boolean {
  const weekday = new Date(day * DAY_MS).getUTCDay();
  return weekday !== 0 && weekday !== 6 && !["12-25", "12-26", "01-01"].includes(isoDate(day).slice(5));
}

/** The working days from `first` to `last`; all of the days, where none is one. */
export function workdays(first: number, last: number): number[] {
  const days = Array.from({ length: last - first + 1 }, (_, index) => first + index);
  const working = days.filter(isWorkday);
  return working.length > 0 ? working : days;
}

export function drawWorkday(random: Random, first: number, last: number): number {
  let day = random.int(first, last);
  for (let tries = 0; tries < 30 && !isWorkday(day); tries++) day = random.int(first, last);
  return day;
}

const EARLIEST_TODAY = Date.UTC(2024, 0, 8) / DAY_MS;
const LATEST_TODAY = Date.UTC(2026, 10, 30) / DAY_MS;

/** A working day, from which as many of `offsets` as can be are working days too. */
export function drawToday(random: Random, offsets: readonly number[]): number {
  const start = random.int(EARLIEST_TODAY, LATEST_TODAY);
  const misses = (day: number): number => offsets.filter((offset) => !isWorkday(day + offset)).length;
  return random.shuffle(workdays(start, start + 6)).reduce((best, day) => (misses(day) < misses(best) ? day : best));
}
