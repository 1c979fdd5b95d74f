import { type ClusterSums, clusterQuantile, type Range } from '../stats/cluster-interval.js';
import type { CaseValues } from './case-values.js';
import type { Slice } from './groups.js';
import type { Metric } from './report.js';

export const SHARE: Range = { lo: 0, hi: 1 };
export const SIGNED: Range = { lo: -1, hi: 1 };

/** A value with its bounds at any level. */
export interface Estimate {
  value: number | null;
  /** Calls were planned for it, so it has bounds even if none of them gave a verdict. */
  planned: boolean;
  cases?: number | undefined;
  clusters?: number | undefined;
  low(alpha: number): number;
  high(alpha: number): number;
  /** By cluster, for the sign test. */
  sums?: ArrayLike<number>;
}

export type Estimates = { [Name in Metric]?: Estimate };

interface MeanOptions {
  /** Each case's weight beside its value, least and most. The default is 1. */
  weights?: Pick<CaseValues, 'value' | 'least' | 'most'>;
  /** Where the unsampled request stands for the lower bound, if not at the end of the range. */
  lowest?: number;
}

/** The mean of a per-case value, with its interval stretched to hold it. */
export function meanOf(values: CaseValues, slice: Slice, range: Range, options?: MeanOptions): Estimate {
  const mean = unstretchedMean(values, slice, range, options);
  return {
    ...mean,
    low: (alpha) => Math.min(mean.value ?? range.hi, mean.low(alpha)),
    high: (alpha) => Math.max(mean.value ?? range.lo, mean.high(alpha)),
  };
}

/** Each bound takes every planned call without a verdict at its worst. */
export function unstretchedMean(
  values: CaseValues,
  slice: Slice,
  range: Range,
  { weights, lowest = range.lo }: MeanOptions = {},
): Estimate {
  const { sums, cases, clusters, weight, total } = sumUp(values.value, weights?.value, slice);
  const bound = (end: 'least' | 'most', worst: number, p: number): number => {
    const filled = sumUp(values[end], weights?.[end], slice);
    return filled.weight > 0 ? clusterQuantile(filled, range, worst, p) : worst;
  };
  return {
    value: weight > 0 ? total / weight : null,
    planned: slice.cases.some((index) => !Number.isNaN(values.least[index])),
    cases,
    clusters,
    sums,
    low: (alpha) => bound('least', lowest, alpha / 2),
    high: (alpha) => bound('most', range.hi, 1 - alpha / 2),
  };
}

interface Totals extends ClusterSums {
  cases: number;
  clusters: number;
  weight: number;
  total: number;
}

function sumUp(values: Float64Array, caseWeights: Float64Array | undefined, slice: Slice): Totals {
  const weights = new Float64Array(slice.clusters);
  const sums = new Float64Array(slice.clusters);
  const totals = { weights, sums, cases: 0, clusters: 0, weight: 0, total: 0 };
  for (let position = 0; position < slice.cases.length; position++) {
    const index = slice.cases[position]!;
    const value = values[index]!;
    if (Number.isNaN(value)) continue;
    const weight = caseWeights ? caseWeights[index]! : 1;
    const cluster = slice.cluster[position]!;
    if (weights[cluster] === 0 && weight > 0) totals.clusters++;
    weights[cluster]! += weight;
    sums[cluster]! += weight * value;
    totals.cases++;
    totals.weight += weight;
    totals.total += weight * value;
  }
  return totals;
}

/** The weighted mean of estimates, between the means of their bounds. One without a value still widens those. */
export function meanOver(parts: readonly { estimate: Estimate; weight: number }[]): Estimate {
  const planned = parts.filter(({ estimate, weight }) => estimate.planned && weight > 0);
  const known = planned.filter(({ estimate }) => estimate.value !== null);
  const mean = (used: typeof parts, of: (estimate: Estimate) => number): number =>
    used.reduce((sum, part) => sum + part.weight * of(part.estimate), 0) /
    used.reduce((sum, { weight }) => sum + weight, 0);
  return {
    value: known.length > 0 ? mean(known, ({ value }) => value!) : null,
    planned: planned.length > 0,
    low: (alpha) => mean(planned, ({ low }) => low(alpha)),
    high: (alpha) => mean(planned, ({ high }) => high(alpha)),
  };
}

/** The largest of several estimates. Its lower bound allows for having picked it. */
export function maxOver<Part extends { estimate: Estimate }>(
  parts: readonly Part[],
): Estimate & { worst: Part | undefined } {
  const planned = parts.filter(({ estimate }) => estimate.planned);
  const largest = (of: (estimate: Estimate) => number): number =>
    planned.reduce((most, part) => Math.max(most, of(part.estimate)), -Infinity);
  const top = largest(({ value }) => value ?? -Infinity);
  const worst = planned.find(({ estimate }) => estimate.value === top);
  return {
    value: worst ? top : null,
    planned: planned.length > 0,
    worst,
    low: (alpha) => largest(({ low }) => low(alpha / planned.length)),
    high: (alpha) => largest(({ high }) => high(alpha)),
  };
}
