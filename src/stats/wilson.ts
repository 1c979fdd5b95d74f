import jStat from 'jstat';

export interface Interval {
  value: number;
  low: number;
  high: number;
}

/** The normal quantile of a two-sided interval at level 1 − α. */
export function zFor(alpha: number): number {
  return jStat.normal.inv(1 - alpha / 2, 0, 1);
}

export function wilson(hits: number, trials: number, z: number): Interval {
  const centre = (hits + z ** 2 / 2) / (trials + z ** 2);
  const half = (z * Math.sqrt((hits * (trials - hits)) / trials + z ** 2 / 4)) / (trials + z ** 2);
  return { value: hits / trials, low: hits === 0 ? 0 : centre - half, high: hits === trials ? 1 : centre + half };
}

/** The interval of a − b from those of a and b, by square-and-add (MOVER). */
export function difference(a: Interval, b: Interval): Interval {
  const value = a.value - b.value;
  return {
    value,
    low: value - Math.hypot(a.value - a.low, b.high - b.value),
    high: value + Math.hypot(a.high - a.value, b.value - b.low),
  };
}
