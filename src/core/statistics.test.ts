import fc from "fast-check";
import { expect, test } from "vitest";
import { rateOf, rateOverCases } from "./statistics.js";

const settings = { seed: 7, numRuns: 500 };
const counts = fc.integer({ min: 1, max: 5000 }).chain((total) => fc.tuple(fc.nat(total), fc.constant(total)));

test("Wilson intervals match known values", () => {
  expect(rateOf(81, 263)).toMatchObject({ low: expect.closeTo(0.2553, 4), high: expect.closeTo(0.3662, 4) });
  expect(rateOf(0, 20)).toMatchObject({ rate: 0, low: 0, high: expect.closeTo(0.1611, 4) });
});

test("a rate with no denominator is null", () => {
  expect(rateOf(0, 0)).toEqual({ count: 0, total: 0, rate: null, low: null, high: null });
});

test("the interval holds the rate, lies in [0, 1], has width, and mirrors", () => {
  fc.assert(
    fc.property(counts, ([count, total]) => {
      const { rate, low, high } = rateOf(count, total);
      expect(0 <= low && low <= rate && rate <= high && high <= 1 && low < high).toBe(true);
      expect(rateOf(total - count, total).high).toBeCloseTo(1 - low, 10);
    }),
    settings,
  );
});

test("repeats give the mean of the cases' own rates, counted in cases", () => {
  expect(rateOverCases([[true, false], [true], [], [false, false, false]])).toMatchObject({ count: 1.5, total: 3 });
});

test("the order of the cases changes nothing", () => {
  fc.assert(
    fc.property(fc.array(fc.array(fc.boolean())), (cases) => {
      expect(rateOverCases(cases.toReversed())).toEqual(rateOverCases(cases));
    }),
    settings,
  );
});
