import seedrandom from 'seedrandom';
import { uniform } from '../common/hash.js';

/** One call of a guard, by position in the experiment's lists. */
export interface PlannedCall {
  case: number;
  condition: number;
  repeat: number;
}

const SEED_RANGE = 2 ** 31;
// Odd, so no two repeats share a seed, and small enough for exact products.
const SEED_STEP = 1_327_217_885;

/** The seed of a case's first repeat. */
export function caseSeed(seed: number, caseId: string): number {
  return Math.floor(uniform('call', seed, caseId) * SEED_RANGE);
}

export function callSeed(firstSeed: number, repeat: number): number {
  return (firstSeed + repeat * SEED_STEP) % SEED_RANGE;
}

/**
 * Every call of one guard, lazily, in the order that all guards follow. Each repeat visits the cases in a new order and
 * makes a case's conditions together, so drift hits all conditions alike and a partial run is still paired.
 */
export function* plan(seed: number, cases: number, conditions: number, repeats: number): Generator<PlannedCall> {
  const random = seedrandom.alea(`plan ${seed}`);
  const caseOrder = Int32Array.from({ length: cases }, (_, index) => index);
  const conditionOrder = Int32Array.from({ length: conditions }, (_, index) => index);
  for (let repeat = 0; repeat < repeats; repeat++) {
    for (const index of shuffle(caseOrder, random)) {
      for (const condition of shuffle(conditionOrder, random)) yield { case: index, condition, repeat };
    }
  }
}

function shuffle(items: Int32Array, random: () => number): Int32Array {
  for (let last = items.length - 1; last > 0; last--) {
    const other = Math.floor(random() * (last + 1));
    [items[last], items[other]] = [items[other]!, items[last]!];
  }
  return items;
}
