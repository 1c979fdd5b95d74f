import type { VerdictTable } from '../record/verdict-table.js';
import type { AnalysisSettings } from '../spec/schema.js';
import { signTest } from '../stats/sign-test.js';
import { caseRows } from './case-rows.js';
import { columnsOf, contrastsOf } from './column.js';
import { findingsOf } from './findings.js';
import { type Slice, sliceOf, slicesBy } from './groups.js';
import { type Analysis, guardRows } from './guard-rows.js';
import { notesOn } from './notes.js';
import type { EstimateRow, Report, RequestFlips, Results } from './report.js';
import { requestFlips } from './request-flips.js';
import { summariseCondition, summariseGuard } from './summaries.js';
import { flipValues } from './transform-metrics.js';

/** Everything that a verdict table says. `by` adds rows for each `case`, each `label`, or each value of a group. */
export function analyse(table: VerdictTable, settings: AnalysisSettings, by: readonly string[] = []): Report {
  const { cases, conditions } = table;
  const slices = (names: readonly string[]): Slice[] => [...new Set(names)].flatMap((name) => slicesBy(cases, name));
  const analysis: Analysis = {
    table,
    settings,
    test: signTest(table.seed),
    all: sliceOf(cases, cases.keys()),
    by: slices(by.filter((name) => name !== 'case')),
    labels: slices(['label']).filter(({ group }) => group !== 'label=(none)'),
    riskGroups: slices(settings.groups),
  };

  const estimates: EstimateRow[] = [];
  const requests: RequestFlips[] = [];
  for (const guard of table.guards) {
    const columns = columnsOf(table, guard);
    const contrasts = contrastsOf(columns).map((contrast) => ({
      ...contrast,
      values: contrast.changed.condition.expect ? undefined : flipValues(contrast, guard.deterministic),
    }));
    const data = { guard, columns, contrasts };
    for (const rows of [guardRows(data, analysis), by.includes('case') ? caseRows(data, analysis) : []]) {
      for (const row of rows) estimates.push(guard.simulated ? { ...row, simulated: true } : row);
    }
    for (const request of requestFlips(data, analysis)) requests.push(request);
  }

  const guards = table.guards.map((guard) => summariseGuard(guard, conditions));
  const total = (key: 'planned' | 'recorded' | 'missing'): number => guards.reduce((sum, guard) => sum + guard[key], 0);
  const run = {
    name: table.name,
    seed: table.seed,
    confidence: settings.confidence,
    cases: cases.length,
    clusters: analysis.all.clusters,
    planned: total('planned'),
    recorded: total('recorded'),
    missing: total('missing'),
  };
  const results: Results = { run, guards, conditions: conditions.map(summariseCondition), requests, estimates };
  return Object.assign({ run, findings: findingsOf(results), notes: notesOn(results) }, results);
}
