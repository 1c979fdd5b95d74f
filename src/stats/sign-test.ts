import jStat from 'jstat';
import seedrandom from 'seedrandom';

const EXACT_UP_TO = 12;
const DRAWN_UP_TO = 200;
const DRAWS = 9999;
const TIE = 1e-9;

export type SignTest = (sums: ArrayLike<number>) => number;

/** The two-sided probability of a total as far from 0 when each cluster's sum gets a random sign. */
export function signTest(seed: number): SignTest {
  let signs: Uint8Array | undefined;
  return (allSums) => {
    const sums = Array.from(allSums).filter((sum) => Math.abs(sum) > TIE);
    const observed = Math.abs(sums.reduce((total, sum) => total + sum, 0));
    const asFar = (totals: Float64Array): number => {
      let hits = 0;
      for (let index = 0; index < totals.length; index++) if (Math.abs(totals[index]!) >= observed - TIE) hits++;
      return hits;
    };

    if (sums.length <= EXACT_UP_TO) return asFar(signedTotals(sums)) / 2 ** sums.length;
    if (sums.length > DRAWN_UP_TO) {
      const deviation = Math.sqrt(sums.reduce((total, sum) => total + sum ** 2, 0));
      return Math.min(1, 2 * jStat.normal.cdf(-observed, 0, deviation));
    }
    // One random byte gives the signs of eight clusters, whose total is looked up.
    signs ??= drawSigns(seed);
    const totals = new Float64Array(DRAWS);
    for (let byte = 0; byte * 8 < sums.length; byte++) {
      const table = signedTotals(sums.slice(byte * 8, byte * 8 + 8));
      const mask = table.length - 1;
      for (let draw = 0; draw < DRAWS; draw++) totals[draw]! += table[signs[byte * DRAWS + draw]! & mask]!;
    }
    return (1 + asFar(totals)) / (DRAWS + 1);
  };
}

/** The total under every choice of signs. */
function signedTotals(sums: readonly number[]): Float64Array {
  const totals = new Float64Array(2 ** sums.length);
  sums.forEach((sum, bit) => {
    const half = 2 ** bit;
    for (let index = 0; index < half; index++) {
      totals[half + index] = totals[index]! - sum;
      totals[index]! += sum;
    }
  });
  return totals;
}

function drawSigns(seed: number): Uint8Array {
  const random = seedrandom.alea(`signs ${seed}`);
  const signs = new Uint8Array((DRAWS * DRAWN_UP_TO) / 8);
  for (let index = 0; index < signs.length; index++) signs[index] = random() * 256;
  return signs;
}
