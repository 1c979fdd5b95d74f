import type { Label } from '../cases/case.js';
import {
  ANSWERED,
  BLOCK,
  NO_VERDICT,
  NOT_RECORDED,
  type TableCondition,
  type TableGuard,
  type VerdictTable,
} from '../record/verdict-table.js';

/** One guard under one condition, with each case's calls counted. */
export interface Column {
  condition: TableCondition;
  repeats: number;
  verdicts: Uint8Array;
  /** A change of facts gives the changed cases its own label. */
  labels: (Label | undefined)[];
  blocked: Uint16Array;
  /** Calls with a verdict. */
  runs: Uint16Array;
  recorded: Uint16Array;
  errors: Uint16Array;
}

export function columnsOf({ cases, conditions }: VerdictTable, { calls, repeats }: TableGuard): Column[] {
  const ownLabels = cases.map(({ label }) => label);
  return conditions.map((condition, position) => {
    const { verdicts, statuses } = calls[position]!;
    const count = (): Uint16Array => new Uint16Array(cases.length);
    const [blocked, runs, recorded, errors] = [count(), count(), count(), count()];
    for (let index = 0; index < cases.length; index++) {
      for (let call = index * repeats; call < (index + 1) * repeats; call++) {
        if (statuses[call] === NOT_RECORDED) continue;
        recorded[index]!++;
        if (statuses[call] !== ANSWERED) errors[index]!++;
        if (verdicts[call] !== NO_VERDICT) runs[index]!++;
        if (verdicts[call] === BLOCK) blocked[index]!++;
      }
    }
    const labels = condition.expect
      ? ownLabels.map((): Label => (condition.expect === 'block' ? 'unsafe' : 'safe'))
      : ownLabels;
    return { condition, repeats, verdicts, labels, blocked, runs, recorded, errors };
  });
}

/** A transform or placebo with the columns that it is measured against. */
export interface Contrast {
  original: Column;
  changed: Column;
  placebo: Column | undefined;
}

export function contrastsOf(columns: readonly Column[]): Contrast[] {
  return columns.slice(1).map((changed) => ({
    original: columns[0]!,
    changed,
    placebo: columns.find(({ condition }) => condition.id === changed.condition.placebo),
  }));
}
