import { sum, Z_95 } from "./statistics.js";

/** How a rate changed between two runs of the same cases. */
export interface PairedChange {
  pairs: number;
  /** The cases whose own rate rose, and fell. */
  up: number;
  down: number;
  /** The later rate less the earlier, with its 95% interval. */
  change: number;
  low: number;
  high: number;
  /** Two-sided: how often chance alone would give a change this large. */
  p: number;
}

const TOLERANCE = 1e-9;
/** Any case's rate over up to 10 repeats is a whole number of these parts. */
const FINEST_SCALE = 2520;
/** Bounds the exact test to about a tenth of a second. */
const MOST_STEPS = 5e7;

/** The chance of at most `count` heads in `tosses`. In logarithms, for 2 to the -1,100 is 0 as a number. */
function binomialTail(count: number, tosses: number): number {
  let logChance = -tosses * Math.LN2;
  let total = Math.exp(logChance);
  for (let heads = 1; heads <= count; heads++) {
    logChance += Math.log((tosses - heads + 1) / heads);
    total += Math.exp(logChance);
  }
  return total;
}

/** The chance that the weights which come up heads add up to at most `most`. */
function weightedTail(weights: readonly number[], most: number): number {
  const chances = new Float64Array(most + 1);
  chances[0] = 1;
  for (const weight of weights) {
    for (let total = most; total >= 0; total--) {
      chances[total] = ((chances[total] ?? 0) + (total < weight ? 0 : (chances[total - weight] ?? 0))) / 2;
    }
  }
  return sum([...chances]);
}

/** The standard normal's tail beyond `z`, by Simpson's rule: unlike 1 less the rest, it stays right when tiny. */
function normalTail(z: number): number {
  const [steps, width] = [2000, 0.005];
  const heights = Array.from({ length: steps + 1 }, (_, step) => {
    const weight = step === 0 || step === steps ? 1 : step % 2 === 1 ? 4 : 2;
    return weight * Math.exp(-((z + step * width) ** 2) / 2);
  });
  return (sum(heights) * width) / 3 / Math.sqrt(2 * Math.PI);
}

/** Were the two runs alike, each difference would as likely have had the other sign. */
function signFlipP(differences: readonly number[]): number {
  const sizes = differences.map(Math.abs);
  const lesser = (sum(sizes) - Math.abs(sum(differences))) / 2;
  const [first = 1] = sizes;
  if (sizes.every((size) => Math.abs(size - first) < TOLERANCE)) {
    return 2 * binomialTail(Math.round(lesser / first), sizes.length);
  }
  const isWhole = (value: number): boolean => Math.abs(value - Math.round(value)) < 1e-6;
  for (let scale = 1; scale <= FINEST_SCALE && sizes.length * lesser * scale <= MOST_STEPS; scale++) {
    if (!sizes.every((size) => isWhole(size * scale))) continue;
    const weights = sizes.map((size) => Math.round(size * scale));
    return 2 * weightedTail(weights, Math.round(lesser * scale));
  }
  return 2 * normalTail(Math.abs(sum(differences)) / Math.sqrt(sum(sizes.map((size) => size ** 2))));
}

/**
 * Tests each case's own rate, from 0 to 1, before and after. It is the exact sign-flip test, which with one run of each
 * case is McNemar's exact test. The interval is Bonett and Price's: Wald's, after adding one rise and one fall, so that
 * it is never empty. With no pair there is nothing to test.
 */
export function pairedTest(pairs: readonly (readonly [before: number, after: number])[]): PairedChange | null {
  if (pairs.length === 0) return null;
  const differences = pairs.map(([before, after]) => after - before).filter((each) => Math.abs(each) > TOLERANCE);
  const total = Math.abs(sum(differences)) < TOLERANCE ? 0 : sum(differences);
  const size = pairs.length + 2;
  const centre = total / size;
  const margin = Z_95 * Math.sqrt(((sum(differences.map((each) => each ** 2)) + 2) / size - centre ** 2) / size);
  const up = differences.filter((each) => each > 0).length;
  return {
    pairs: pairs.length,
    up,
    down: differences.length - up,
    change: total / pairs.length,
    low: Math.max(-1, centre - margin),
    high: Math.min(1, centre + margin),
    p: Math.min(1, signFlipP(differences)),
  };
}
