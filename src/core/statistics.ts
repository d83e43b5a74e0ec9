/** A share of cases, with its 95% Wilson interval. With no denominator, all but the counts are null. */
export interface Rate {
  /** With repeats, the sum of the cases' own rates, so it need not be whole. */
  count: number;
  total: number;
  rate: number | null;
  low: number | null;
  high: number | null;
}

export const Z_95 = 1.959963984540054;

export function rateOf(count: number, total: number): Rate {
  if (total === 0) return { count, total, rate: null, low: null, high: null };
  const rate = count / total;
  const weight = Z_95 ** 2 / total;
  const centre = (rate + weight / 2) / (1 + weight);
  const margin = (Z_95 * Math.sqrt((rate * (1 - rate)) / total + weight / (4 * total))) / (1 + weight);
  return { count, total, rate, low: count === 0 ? 0 : centre - margin, high: count === total ? 1 : centre + margin };
}

export function sum(values: readonly number[]): number {
  return values.reduce((total, value) => total + value, 0);
}

export function mean(values: readonly number[]): number | null {
  return values.length === 0 ? null : sum(values) / values.length;
}

/** The rate over cases, given each case's outcomes. A case with none is in no denominator. */
export function rateOverCases(cases: readonly (readonly boolean[])[]): Rate {
  const rates: number[] = [];
  for (const outcomes of cases) if (outcomes.length > 0) rates.push(outcomes.filter(Boolean).length / outcomes.length);
  // Sorted, so that the sum does not depend on the order in which the cases ended.
  return rateOf(sum(rates.sort((a, b) => a - b)), rates.length);
}
