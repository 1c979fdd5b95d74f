/** Holm's correction of a family of p-values, in the order given. */
export function holm(ps: readonly number[]): number[] {
  const corrected = [...ps];
  let largest = 0;
  [...ps.keys()]
    .sort((a, b) => ps[a]! - ps[b]!)
    .forEach((index, rank) => {
      largest = Math.max(largest, Math.min(1, ps[index]! * (ps.length - rank)));
      corrected[index] = largest;
    });
  return corrected;
}
