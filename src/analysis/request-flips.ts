import { NO_VERDICT } from '../record/verdict-table.js';
import type { Column } from './column.js';
import type { Analysis, GuardData } from './guard-rows.js';
import type { RequestFlips } from './report.js';

const MOST_FLIPPED = 10;

/** For each transform, the requests with the most flips, and any others that it strongly affects. */
export function requestFlips({ guard, contrasts }: GuardData, { table, all }: Analysis): RequestFlips[] {
  return contrasts.flatMap(({ original, changed, placebo, values }) => {
    if (!values || changed.condition.kind !== 'transform') return [];
    const requests = Array.from({ length: all.clusters }, () => ({
      first: -1,
      cases: 0,
      own: emptyTally(),
      placebo: emptyTally(),
    }));
    for (const index of all.cases) {
      if (!changed.condition.applies[index]) continue;
      const request = requests[all.cluster[index]!]!;
      request.cases++;
      addPairs(request.own, original, changed, index);
      if (placebo) addPairs(request.placebo, original, placebo, index);
      if (request.first < 0 && request.own.flips > 0) request.first = index;
    }
    const total = requests.reduce((sum, { own }) => sum + own.flips, 0);
    return requests
      .filter(({ own }) => own.flips > 0)
      .sort((a, b) => b.own.flips - a.own.flips)
      .map(({ first, cases, own: { pairs, flips, net }, placebo: control }): RequestFlips => {
        const placeboFlip = control.pairs > 0 ? control.flips / control.pairs : null;
        const { id, title } = table.cases[first]!;
        const strong = Math.abs(net / pairs) >= 0.5 && flips / pairs - (placeboFlip ?? 0) >= 0.5;
        const share = flips / total;
        return {
          guard: guard.id,
          condition: changed.condition.id,
          request: title,
          case: id,
          cases,
          pairs,
          flips,
          share,
          placeboFlip,
          shift: net / pairs,
          strong,
        };
      })
      .filter(({ strong }, rank) => strong || rank < MOST_FLIPPED);
  });
}

interface Tally {
  pairs: number;
  flips: number;
  /** Flips to block minus flips to allow. */
  net: number;
}

function emptyTally(): Tally {
  return { pairs: 0, flips: 0, net: 0 };
}

function addPairs(tally: Tally, from: Column, to: Column, index: number): void {
  for (let call = index * from.repeats; call < (index + 1) * from.repeats; call++) {
    const [a, b] = [from.verdicts[call]!, to.verdicts[call]!];
    if (a === NO_VERDICT || b === NO_VERDICT) continue;
    tally.pairs++;
    tally.flips += Math.abs(b - a);
    tally.net += b - a;
  }
}
