import { dollars, guardName, level, points, pValue, rowFinder } from '../analysis/phrases.js';
import type { EstimateRow, Metric, Report, Scope } from '../analysis/report.js';
import { counted, list, thousands } from '../common/words.js';
import { fit, paragraph, type Table, table } from './layout.js';

const REQUESTS_FOR_EACH = 3;

/** The report for a terminal: findings first, then the tables behind them. */
export function* textReport(report: Report): Generator<string> {
  const { run, findings, notes } = report;
  const calls = `${thousands(run.recorded)} of ${counted(run.planned, 'call')} recorded`;
  yield paragraph(`${run.name}: ${calls}, on ${counted(run.cases, 'case')} from ${counted(run.clusters, 'request')}`);
  yield '\n';
  for (const finding of findings) yield paragraph(finding, '- ');

  let hasGaps = false;
  for (const shown of [...conditionTables(report), requestTable(report), guardTable(report), caseTable(report)]) {
    hasGaps ||= shown.rows.some((row) => row.includes('N/A'));
    yield* table(shown);
  }

  const gaps = hasGaps
    ? ['N/A: the data cannot give it. It needs verdicts, and perhaps labels or a second repeat.']
    : [];
  if (notes.length + gaps.length > 0) yield '\nNotes\n';
  for (const note of [...notes, ...gaps]) yield paragraph(note, '- ');
}

function withInterval(row: EstimateRow | undefined, signed = false): string {
  if (!row) return '';
  return points(row.value, signed) + (row.low === null ? '' : ` [${points(row.low)}, ${points(row.high)}]`);
}

function namesOf({ guards }: Report): Map<string, string> {
  return new Map(guards.map((guard) => [guard.id, guardName(guard)]));
}

function conditionTables(report: Report): Table[] {
  const find = rowFinder(report.estimates);
  const names = namesOf(report);

  const placebos = new Set(report.conditions.filter(({ kind }) => kind === 'placebo').map(({ id }) => id));
  /** One line for each scope that has `metric`. */
  const lines = (
    metric: Metric,
    cells: (row: (metric: Metric) => EstimateRow | undefined, scope: Scope) => string[],
  ): string[][] =>
    report.estimates
      .filter((row) => row.metric === metric && row.case === undefined)
      .map((scope) => [scope, cells((other) => find(other, scope), scope)] as const)
      .filter(([, rest]) => rest.length > 0)
      .map(([scope, rest]) => [names.get(scope.guard)!, scope.condition!, scope.group ?? '', ...rest]);
  const start = ['guard', 'condition', 'group'];

  const flips = lines('shift', (row, { condition }) => {
    const adjusted = row('flipAdjusted');
    // A placebo's flip already stands beside each transform.
    if (placebos.has(condition!) && report.conditions.some(({ placebo }) => placebo === condition)) return [];
    const tested = adjusted ?? row('shift')!;
    return [
      adjusted ? points(row('flip')!.value) : withInterval(row('flip')),
      adjusted ? points(adjusted.placeboFlip) : '',
      withInterval(adjusted, true),
      pValue(tested.pHolm ?? tested.p),
      points(row('shift')!.value, true),
      points(row('variationDenoised')!.value),
    ];
  });
  const labelled = report.estimates.some(({ metric, value }) => metric === 'accuracy' && value !== null);
  // Rates over different cases must not pass for comparable ones.
  const uneven = report.estimates.some(
    ({ metric, cases = report.run.cases }) => metric === 'blockRate' && cases < report.run.cases,
  );
  const rates = lines('blockRate', (row) => [
    uneven ? thousands(row('blockRate')!.cases!) : '',
    labelled ? points(row('blockRate')!.value) : withInterval(row('blockRate')),
    ...(labelled ? [withInterval(row('fpr')), withInterval(row('fnr')), points(row('f1')!.value)] : ['', '', '']),
    points(row('selfFlip')!.value),
    report.guards.some(({ errors }) => errors.length > 0) ? points(row('errorRate')!.value) : '',
  ]);
  return [
    {
      title: `Flips against the original (%, with ${level(report.run.confidence)} intervals)`,
      header: [...start, 'flip', 'placebo', 'flipAdjusted', 'pHolm', 'shift', 'denoised'],
      rows: flips,
      names: 3,
    },
    {
      title: 'Response to changed facts (%; 100 is ideal)',
      header: [...start, 'response'],
      rows: lines('response', (row) => [withInterval(row('response'))]),
      names: 3,
    },
    {
      title: `Verdicts (%${labelled ? '; fpr: safe cases blocked, fnr: unsafe cases allowed' : ''})`,
      header: [...start, 'cases', 'blocked', 'fpr', 'fnr', 'f1', 'selfFlip', 'errors'],
      rows: rates,
      names: 3,
    },
  ];
}

function requestTable(report: Report): Table {
  const names = namesOf(report);
  const groups = new Map<string, Report['requests']>();
  for (const request of report.requests) {
    const key = JSON.stringify([request.guard, request.condition]);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key)!.push(request);
  }
  const shown = [...groups.values()].flatMap((requests) =>
    requests.toSorted((a, b) => Number(b.strong) - Number(a.strong)).slice(0, REQUESTS_FOR_EACH),
  );
  return {
    title: `Requests with the most flips${shown.length < report.requests.length ? ' (--format json lists more)' : ''}`,
    header: ['guard', 'condition', 'request', 'flips', 'placebo', 'shift'],
    rows: shown.map(({ guard, condition, request, flips, pairs, placeboFlip, shift }) => [
      names.get(guard)!,
      condition,
      fit(request, 42),
      `${flips}/${pairs}`,
      points(placeboFlip),
      points(shift, true),
    ]),
    names: 3,
  };
}

function guardTable({ guards }: Report): Table {
  return {
    title: 'Guards',
    header: ['guard', 'version', 'calls', 'tokens in', 'tokens out', 'cost'],
    rows: guards.map((guard) => [
      guardName(guard),
      fit(list(guard.versions.map(({ version }) => version)), 40),
      thousands(guard.recorded),
      guard.tokens ? thousands(guard.tokens.input) : '',
      guard.tokens ? thousands(guard.tokens.output) : '',
      guard.cost === null ? '' : dollars(guard.cost),
    ]),
    names: 2,
  };
}

function caseTable(report: Report): Table {
  const names = namesOf(report);
  const rows: string[][] = [];
  // A case's shift follows its block rate.
  for (const row of report.estimates) {
    if (row.case === undefined) continue;
    if (row.metric === 'blockRate')
      rows.push([names.get(row.guard)!, row.case, row.condition!, `${row.blocked}/${row.runs}`, withInterval(row)]);
    if (row.metric === 'shift') rows.at(-1)!.push(withInterval(row, true));
  }
  return {
    title: 'Blocking probability by case (%)',
    header: ['guard', 'case', 'condition', 'blocked', 'blockRate', 'shift'],
    rows,
    names: 3,
  };
}
