import { difference, type Interval, wilson, zFor } from '../stats/wilson.js';
import type { CaseValues } from './case-values.js';
import type { Column } from './column.js';
import type { Analysis, GuardData } from './guard-rows.js';
import type { EstimateRow, Metric } from './report.js';
import { responses } from './transform-metrics.js';

/** Rows that speak of one case's repeats alone. */
export function* caseRows(
  { guard, columns, contrasts }: GuardData,
  { table, settings }: Analysis,
): Generator<EstimateRow> {
  const z = zFor(1 - settings.confidence);
  const moved = contrasts.map((contrast) => (contrast.values ? undefined : responses(contrast)));

  for (const [index, { id }] of table.cases.entries()) {
    const rate = ({ blocked, runs }: Column): Interval => wilson(blocked[index]!, runs[index]!, z);
    const row = (metric: Metric, { condition }: Column, { value, low, high }: Partial<Interval>): EstimateRow => {
      const known = !Number.isNaN(value);
      const bounded = known && !guard.deterministic && low !== undefined;
      return {
        metric,
        guard: guard.id,
        condition: condition.id,
        case: id,
        value: known ? value! : null,
        low: bounded ? low : null,
        high: bounded ? high! : null,
      };
    };
    const plain = (values: CaseValues): Partial<Interval> => ({ value: values.value[index]! });

    for (const [position, column] of columns.entries()) {
      if (!column.condition.applies[index]) continue;
      yield { ...row('blockRate', column, rate(column)), blocked: column.blocked[index]!, runs: column.runs[index]! };
      const contrast = contrasts[position - 1];
      if (!contrast) continue;
      const { original, placebo, values } = contrast;
      if (!values) {
        const [from, to] = column.condition.expect === 'block' ? [original, column] : [column, original];
        if (!Number.isNaN(moved[position - 1]!.least[index]))
          yield row('response', column, difference(rate(to), rate(from)));
        continue;
      }
      yield row('flip', column, plain(values.flip));
      yield row('shift', column, difference(rate(column), rate(original)));
      yield row('variation', column, plain(values.variation));
      if (placebo) yield row('shiftAdjusted', column, difference(rate(column), rate(placebo)));
    }
  }
}
