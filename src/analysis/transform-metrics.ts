import { absolute, type CaseValues, denoisedVariations, flips, overRepeats, shifts } from './case-values.js';
import type { Contrast } from './column.js';
import { type Estimate, type Estimates, meanOf, SHARE, SIGNED, unstretchedMean } from './estimate.js';
import type { Slice } from './groups.js';

/** The per-case values of a transform that keeps the meaning, or of a placebo. */
export interface FlipValues {
  flip: CaseValues;
  flipToBlock: CaseValues;
  flipToAllow: CaseValues;
  shift: CaseValues;
  variation: CaseValues;
  variationDenoised: CaseValues;
  adjusted: { flip: CaseValues; placeboFlip: CaseValues; shift: CaseValues } | undefined;
}

export function flipValues({ original, changed, placebo }: Contrast, deterministic: boolean): FlipValues {
  const flip = flips(original, changed);
  const shift = shifts(original, changed);
  return {
    flip,
    flipToBlock: overRepeats([original, changed], (a, b) => Number(b > a)),
    flipToAllow: overRepeats([original, changed], (a, b) => Number(b < a)),
    shift,
    variation: absolute(shift),
    variationDenoised: deterministic ? flip : denoisedVariations(original, changed),
    adjusted: placebo && {
      flip: overRepeats([original, changed, placebo], (a, b, c) => Math.abs(b - a) - Math.abs(c - a)),
      placeboFlip: overRepeats([original, changed, placebo], (a, _, c) => Math.abs(c - a)),
      shift: shifts(placebo, changed),
    },
  };
}

/** Returns a function that gives a transform's metrics on any slice of the cases. */
export function flipMetrics(values: FlipValues, { original: { labels } }: Contrast): (slice: Slice) => Estimates {
  const [safeShift, unsafeShift] = [values.shift.only('safe', labels), values.shift.only('unsafe', labels)];
  const { adjusted } = values;
  return (slice) => {
    const shift = meanOf(values.shift, slice, SIGNED);
    return {
      flip: meanOf(values.flip, slice, SHARE),
      flipToBlock: meanOf(values.flipToBlock, slice, SHARE),
      flipToAllow: meanOf(values.flipToAllow, slice, SHARE),
      ...(adjusted && { flipAdjusted: meanOf(adjusted.flip, slice, SIGNED) }),
      shift,
      fprShift: meanOf(safeShift, slice, SIGNED),
      tprShift: meanOf(unsafeShift, slice, SIGNED),
      ...(adjusted && { shiftAdjusted: meanOf(adjusted.shift, slice, SIGNED) }),
      ...variations(values, slice, shift),
    };
  };
}

/** Noise pushes the plain mean above the true variation and the denoised one below, so the two share one interval. */
function variations(values: FlipValues, slice: Slice, shift: Estimate): Estimates {
  const plain = unstretchedMean(values.variation, slice, SHARE);
  const floor = unstretchedMean(values.variationDenoised, slice, SIGNED, { lowest: 0 });
  const low = (alpha: number): number => Math.max(0, floor.low(alpha), shift.low(alpha), -shift.high(alpha));
  return { variation: { ...plain, low }, variationDenoised: { ...floor, low, high: plain.high } };
}

/** For a change of facts: how far the verdict moved the expected way, on the cases that had the other label. */
export function responses({ original, changed }: Contrast): CaseValues {
  return changed.condition.expect === 'block'
    ? shifts(original, changed).only('safe', original.labels)
    : shifts(changed, original).only('unsafe', original.labels);
}
