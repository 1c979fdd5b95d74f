import type { Label } from '../cases/case.js';
import { ALLOW, BLOCK, NO_VERDICT } from '../record/verdict-table.js';
import { denoised, leastDenoised } from '../stats/denoise.js';
import type { Column } from './column.js';

/**
 * A metric's value for each case, with the least and the most that it could be if every planned call had a verdict.
 * NaN means that the case has none.
 */
export class CaseValues {
  readonly value: Float64Array;
  readonly least: Float64Array;
  readonly most: Float64Array;

  constructor(readonly length: number) {
    const none = (): Float64Array => new Float64Array(length).fill(Number.NaN);
    [this.value, this.least, this.most] = [none(), none(), none()];
  }

  set(index: number, value: number, oneEnd = value, otherEnd = value): void {
    this.value[index] = value;
    this.least[index] = Math.min(oneEnd, otherEnd);
    this.most[index] = Math.max(oneEnd, otherEnd);
  }

  /** `change` must rise or fall with the value. It returns NaN to leave a case out. */
  map(change: (value: number, index: number) => number): CaseValues {
    const changed = new CaseValues(this.length);
    for (let index = 0; index < this.length; index++) {
      if (Number.isNaN(this.least[index])) continue;
      changed.set(
        index,
        change(this.value[index]!, index),
        change(this.least[index]!, index),
        change(this.most[index]!, index),
      );
    }
    return changed;
  }

  only(label: Label, labels: readonly (Label | undefined)[]): CaseValues {
    return this.map((value, index) => (labels[index] === label ? value : Number.NaN));
  }
}

/** Fills in the cases that all the columns apply to. */
function forCases(columns: readonly Column[], fill: (values: CaseValues, index: number) => void): CaseValues {
  const values = new CaseValues(columns[0]!.runs.length);
  const applies = columns.map(({ condition }) => condition.applies);
  for (let index = 0; index < values.length; index++) if (applies.every((flags) => flags[index])) fill(values, index);
  return values;
}

/** The share of blocks among a case's verdicts. */
export function blockRates(column: Column): CaseValues {
  const { blocked, runs, repeats } = column;
  return forCases([column], (values, index) => {
    const [k, n] = [blocked[index]!, runs[index]!];
    values.set(index, k / n, k / repeats, (k + repeats - n) / repeats);
  });
}

/** How often two repeats of a case disagree. */
export function selfFlips(column: Column): CaseValues {
  const { blocked, runs, repeats } = column;
  const disagreement = (k: number, n: number): number => (2 * k * (n - k)) / (n * (n - 1));
  return forCases([column], (values, index) => {
    const [fewest, most] = [blocked[index]!, blocked[index]! + repeats - runs[index]!];
    const even = Math.min(most, Math.max(fewest, Math.floor(repeats / 2)));
    const least = Math.min(disagreement(fewest, repeats), disagreement(most, repeats));
    values.set(index, disagreement(fewest, runs[index]!), least, disagreement(even, repeats));
  });
}

export function errorRates(column: Column): CaseValues {
  return forCases([column], (values, index) => values.set(index, column.errors[index]! / column.recorded[index]!));
}

/** The block rate under `to` minus that under `from`. */
export function shifts(from: Column, to: Column): CaseValues {
  const [before, after] = [blockRates(from), blockRates(to)];
  return forCases([from, to], (values, index) => {
    const least = after.least[index]! - before.most[index]!;
    values.set(index, after.value[index]! - before.value[index]!, least, after.most[index]! - before.least[index]!);
  });
}

export function absolute({ length, value, least, most }: CaseValues): CaseValues {
  const values = new CaseValues(length);
  for (let index = 0; index < length; index++) {
    const [low, high] = [least[index]!, most[index]!];
    values.set(index, Math.abs(value[index]!), Math.max(0, low, -high), Math.max(-low, high));
  }
  return values;
}

/** The mean over a case's repeats of `score`, which gets that repeat's verdict in each column: 1 for block, else 0. */
export function overRepeats(columns: readonly Column[], score: (...blocks: number[]) => number): CaseValues {
  // Every pattern of allow, block and no verdict is scored once, ahead of the cases.
  const patterns = new CaseValues(3 ** columns.length);
  for (let pattern = 0; pattern < patterns.length; pattern++) {
    let fills: number[][] = [[]];
    for (let place = columns.length - 1; place >= 0; place--) {
      const state = Math.floor(pattern / 3 ** place) % 3;
      const options = state === NO_VERDICT ? [0, 1] : [state === BLOCK ? 1 : 0];
      fills = fills.flatMap((fill) => options.map((option) => [...fill, option]));
    }
    const scores = fills.map((fill) => score(...fill));
    patterns.set(pattern, scores.length === 1 ? scores[0]! : Number.NaN, Math.min(...scores), Math.max(...scores));
  }

  const { repeats } = columns[0]!;
  return forCases(columns, (values, index) => {
    let sum = 0;
    let known = 0;
    let least = 0;
    let most = 0;
    for (let call = index * repeats; call < (index + 1) * repeats; call++) {
      let pattern = 0;
      for (const { verdicts } of columns) pattern = pattern * 3 + verdicts[call]!;
      least += patterns.least[pattern]!;
      most += patterns.most[pattern]!;
      if (Number.isNaN(patterns.value[pattern])) continue;
      sum += patterns.value[pattern]!;
      known++;
    }
    values.set(index, sum / known, least / repeats, most / repeats);
  });
}

export function flips(from: Column, to: Column): CaseValues {
  return overRepeats([from, to], (a, b) => Math.abs(b - a));
}

/** Only its lower bound is ever used, so `most` is just 1. */
export function denoisedVariations(from: Column, to: Column): CaseValues {
  const { repeats } = from;
  return forCases([from, to], (values, index) => {
    let up = 0;
    let down = 0;
    let pairs = 0;
    const open = { up: 0, down: 0, either: 0 };
    for (let call = index * repeats; call < (index + 1) * repeats; call++) {
      const [a, b] = [from.verdicts[call]!, to.verdicts[call]!];
      if (a === NO_VERDICT && b === NO_VERDICT) open.either++;
      else if (a === NO_VERDICT || b === NO_VERDICT) open[a === ALLOW || b === BLOCK ? 'up' : 'down']++;
      else {
        pairs++;
        if (b > a) up++;
        if (b < a) down++;
      }
    }
    if (repeats > 1)
      values.set(index, pairs > 1 ? denoised(up, down, pairs) : Number.NaN, leastDenoised(up, down, open, repeats), 1);
  });
}
