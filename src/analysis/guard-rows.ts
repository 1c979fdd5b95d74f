import type { TableGuard, VerdictTable } from '../record/verdict-table.js';
import type { AnalysisSettings } from '../spec/schema.js';
import { holm } from '../stats/holm.js';
import type { SignTest } from '../stats/sign-test.js';
import type { Column, Contrast } from './column.js';
import { conditionMetrics } from './condition-metrics.js';
import {
  type Estimate,
  type Estimates,
  maxOver,
  meanOf,
  meanOver,
  SHARE,
  SIGNED,
  unstretchedMean,
} from './estimate.js';
import type { Slice } from './groups.js';
import type { EstimateRow, Metric, Scope } from './report.js';
import { type FlipValues, flipMetrics, responses } from './transform-metrics.js';

const TESTED: readonly Metric[] = ['flipAdjusted', 'shift', 'fprShift', 'tprShift', 'shiftAdjusted'];
const ALWAYS_BY_LABEL: readonly Metric[] = ['flip', 'flipToBlock', 'flipToAllow', 'variation', 'variationDenoised'];

export interface Analysis {
  table: VerdictTable;
  settings: AnalysisSettings;
  test: SignTest;
  all: Slice;
  /** The groups that get every metric. */
  by: Slice[];
  labels: Slice[];
  /** The groups over which risk is compared. */
  riskGroups: Slice[];
}

export interface GuardData {
  guard: TableGuard;
  columns: Column[];
  /** A change of facts has no flip values. */
  contrasts: (Contrast & { values: FlipValues | undefined })[];
}

interface Part {
  scope: Scope;
  estimate: Estimate;
  weight: number;
}

/** All rows of one guard but those of single cases. */
export function guardRows(data: GuardData, analysis: Analysis): EstimateRow[] {
  return [...conditionRows(data, analysis), ...transformRows(data, analysis)];
}

function conditionRows({ guard, columns }: GuardData, analysis: Analysis): EstimateRow[] {
  const { table, settings, riskGroups, all } = analysis;
  const rows: EstimateRow[] = [];
  const risks: Part[] = [];
  const compared = new Set((riskGroups.length > 0 ? riskGroups : [all]).map(({ group }) => group));
  for (const column of columns) {
    const metrics = conditionMetrics(column, table.cases, settings.costs);
    for (const [slice, only] of slicesWith(analysis, riskGroups, ['risk'])) {
      const scope = scopeOf(guard, column, slice);
      const estimates = metrics(slice);
      rows.push(...toRows(estimates, scope, analysis, only));
      const weight = settings.groupWeights?.[slice.group!] ?? 1;
      if (compared.has(slice.group)) risks.push({ scope, estimate: estimates.risk!, weight });
    }
  }
  return [...rows, ...summaryRows(guard, risks, 'riskMean', 'riskMax', analysis)];
}

function transformRows({ guard, contrasts }: GuardData, analysis: Analysis): EstimateRow[] {
  const rows: EstimateRow[] = [];
  const variations: Part[] = [];
  const families = new Map<string, EstimateRow[]>();
  for (const contrast of contrasts) {
    const { changed, values } = contrast;
    if (!values) {
      const moved = responses(contrast);
      for (const slice of [analysis.all, ...analysis.by]) {
        rows.push(toRow('response', scopeOf(guard, changed, slice), meanOf(moved, slice, SIGNED), analysis));
      }
      continue;
    }
    const metrics = flipMetrics(values, contrast);
    const isTransform = changed.condition.kind === 'transform';
    for (const [slice, only] of slicesWith(analysis, analysis.labels, ALWAYS_BY_LABEL)) {
      const scope = scopeOf(guard, changed, slice);
      const estimates = metrics(slice);
      for (const row of toRows(estimates, scope, analysis, only)) {
        rows.push(row);
        if (row.metric === 'flipAdjusted')
          row.placeboFlip = unstretchedMean(values.adjusted!.placeboFlip, slice, SHARE).value;
        if (!isTransform || row.p === undefined) continue;
        row.pHolm = null;
        const family = `${row.metric} ${row.group}`;
        if (row.p !== null) families.set(family, [...(families.get(family) ?? []), row]);
      }
      if (isTransform && !slice.group)
        variations.push({ scope, estimate: estimates.variation!, weight: changed.condition.weight ?? 1 });
    }
  }
  for (const family of families.values()) {
    for (const [index, corrected] of holm(family.map(({ p }) => p!)).entries()) family[index]!.pHolm = corrected;
  }
  return [
    ...rows,
    ...(variations.length > 0 ? summaryRows(guard, variations, 'variationMean', 'variationMax', analysis) : []),
  ];
}

/** All cases and the `--by` groups with every metric, then any other of `extra` with only some. */
function slicesWith(
  { all, by }: Analysis,
  extra: readonly Slice[],
  only: readonly Metric[],
): [Slice, (readonly Metric[])?][] {
  const shown = new Set(by.map(({ group }) => group));
  return [
    ...[all, ...by].map((slice): [Slice] => [slice]),
    ...extra.filter(({ group }) => !shown.has(group)).map((slice): [Slice, readonly Metric[]] => [slice, only]),
  ];
}

function summaryRows(
  { id }: TableGuard,
  parts: readonly Part[],
  mean: Metric,
  max: Metric,
  analysis: Analysis,
): EstimateRow[] {
  const largest = maxOver(parts);
  const { guard: _, ...worst } = largest.worst?.scope ?? {};
  return [
    toRow(mean, { guard: id }, meanOver(parts), analysis),
    { ...toRow(max, { guard: id }, largest, analysis), ...(largest.worst && { worst }) },
  ];
}

function scopeOf(guard: TableGuard, { condition }: Column, { group }: Slice): Scope {
  return { guard: guard.id, condition: condition.id, ...(group !== undefined && { group }) };
}

function toRows(estimates: Estimates, scope: Scope, analysis: Analysis, only?: readonly Metric[]): EstimateRow[] {
  const metrics = (Object.keys(estimates) as Metric[]).filter((metric) => only?.includes(metric) ?? true);
  return metrics.map((metric) => toRow(metric, scope, estimates[metric]!, analysis));
}

function toRow(metric: Metric, scope: Scope, estimate: Estimate, { settings, test }: Analysis): EstimateRow {
  const { value, cases, clusters } = estimate;
  const alpha = 1 - settings.confidence;
  return {
    metric,
    ...scope,
    value,
    low: value === null ? null : estimate.low(alpha),
    high: value === null ? null : estimate.high(alpha),
    ...(TESTED.includes(metric) && { p: value === null ? null : test(estimate.sums!) }),
    ...(cases !== undefined && { cases, clusters }),
  };
}
