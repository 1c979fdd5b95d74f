import jStat from 'jstat';

/** For each cluster, its weight and its weighted sum of values. Clusters without weight are ignored. */
export interface ClusterSums {
  weights: ArrayLike<number>;
  sums: ArrayLike<number>;
}

/** The natural range of a per-case value. */
export interface Range {
  lo: number;
  hi: number;
}

/**
 * A Bayesian bootstrap of a mean over clusters, in closed form. Half a cluster at `worst` stands for the request that
 * was not sampled. Its quantile at p = α/2 or 1 − α/2 is a bound.
 */
export function clusterQuantile({ weights, sums }: ClusterSums, { lo, hi }: Range, worst: number, p: number): number {
  const span = hi - lo;
  // Rescaled to 0 to 1, against rounding.
  const sumAt = (index: number): number => (sums[index]! - lo * weights[index]!) / span;
  const extra = (worst - lo) / span;

  let clusters = 0;
  let weight = 0;
  let squares = 0;
  let total = 0;
  for (let index = 0; index < weights.length; index++) {
    if (!(weights[index]! > 0)) continue;
    clusters++;
    weight += weights[index]!;
    squares += weights[index]! ** 2;
    total += sumAt(index);
  }
  // The size-weighted mean size, since long requests are the likeliest to flip.
  const size = squares / weight;
  const whole = weight + size / 2;
  const mean = (total + (extra * size) / 2) / whole;

  let spread = (size ** 2 * (extra - mean) ** 2) / 2;
  for (let index = 0; index < weights.length; index++) {
    if (weights[index]! > 0) spread += (sumAt(index) - mean * weights[index]!) ** 2;
  }
  const variance = ((spread / whole ** 2) * (clusters + 0.5)) / (clusters + 1.5);
  if (variance < 1e-20) return lo + span * Math.min(1, Math.max(0, mean));
  const strength = (mean * (1 - mean)) / variance - 1;
  return lo + span * jStat.beta.inv(p, mean * strength, (1 - mean) * strength);
}
