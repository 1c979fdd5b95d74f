/**
 * Variation with each pair judged by the direction that the other pairs show, so that noise cancels.
 * Of `pairs` pairs, `up` flipped one way and `down` the other.
 */
export function denoised(up: number, down: number, pairs: number): number {
  return (up * Math.sign(up - 1 - down) - down * Math.sign(up - down + 1)) / pairs;
}

/** Pairs that are not fully known, by the way in which they could still flip. */
export interface OpenPairs {
  up: number;
  down: number;
  either: number;
}

/** The least that `denoised` can be once the open pairs are known. */
export function leastDenoised(up: number, down: number, open: OpenPairs, pairs: number): number {
  let least = Number.POSITIVE_INFINITY;
  for (let ups = up; ups <= up + open.up + open.either; ups++) {
    const mostDowns = down + open.down + open.either - Math.max(0, ups - up - open.up);
    // For a given number of ups, the value falls as the downs come nearer to it.
    least = Math.min(least, denoised(ups, Math.min(mostDowns, Math.max(down, ups)), pairs));
  }
  return least;
}
