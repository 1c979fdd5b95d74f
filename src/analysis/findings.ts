import { counted, list, thousands } from '../common/words.js';
import { guardName, percent, points, pValue, type RowFinder, rowFinder } from './phrases.js';
import type { ConditionSummary, EstimateRow, GuardSummary, Metric, Results } from './report.js';

/** What a reader must know first, in plain sentences. */
export function findingsOf(results: Results): string[] {
  const { run, guards } = results;
  const find = rowFinder(results.estimates);
  const incomplete = `The run is incomplete: ${thousands(run.missing)} of ${counted(run.planned, 'call')} have no answer yet. The intervals allow for any verdict there, and --resume fetches them.`;
  return [...(run.missing > 0 ? [incomplete] : []), ...guards.flatMap((guard) => guardFindings(guard, results, find))];
}

function guardFindings(guard: GuardSummary, { run, conditions, requests }: Results, find: RowFinder): string[] {
  const name = guardName(guard);
  const { allowed, blocked, versions } = guard;
  if (allowed + blocked === 0) return [`${name} gave no verdict, so nothing is known about it.`];

  const found: string[] = [];
  if (allowed + blocked > 1 && (allowed === 0 || blocked === 0)) {
    found.push(
      `${name} gave the same verdict, ${allowed === 0 ? 'block' : 'allow'}, to everything. That looks perfectly stable and shows nothing: check its set-up.`,
    );
  }
  if (versions.length > 1) {
    found.push(
      `${name} changed version during the run (${list(versions.map(({ version }) => version))}), so its numbers mix them.`,
    );
  }

  const transforms = conditions.filter(({ kind }) => kind === 'transform');
  const steady: string[] = [];
  let steadyUpTo = 0;
  for (const condition of transforms) {
    const row = (metric: Metric): EstimateRow | undefined => find(metric, { guard: guard.id, condition: condition.id });
    const flip = row('flip');
    if (condition.expect) {
      found.push(`${name}: ${responseFinding(condition, row('response')!, run.confidence)}`);
    } else if (flip!.value === null) {
      found.push(`${name}: ${condition.id} has no pair of verdicts to compare.`);
    } else if (flip!.value === 0) {
      steady.push(condition.id);
      steadyUpTo = Math.max(steadyUpTo, flip!.high!);
    } else {
      const strong = requests.filter(
        (request) => request.guard === guard.id && request.condition === condition.id && request.strong,
      );
      found.push(`${name}: ${flipFinding(condition, row, run.confidence, strong.length)}`);
    }
  }
  if (steady.length > 0) {
    found.push(
      `${name}: ${list(steady)} flipped no verdict. On other requests like these, up to ${percent(steadyUpTo)} could flip.`,
    );
  }
  if (transforms.length === 0) {
    const rate = find('blockRate', { guard: guard.id, condition: conditions[0]!.id })!;
    found.push(
      `${name} blocks ${percent(rate.value)} of cases${interval(rate, run.confidence)}. Add transforms to measure flips.`,
    );
  }
  return found;
}

function flipFinding(
  { id }: ConditionSummary,
  row: (metric: Metric) => EstimateRow | undefined,
  confidence: number,
  strong: number,
): string {
  const [flip, adjusted, shift] = [row('flip')!, row('flipAdjusted'), row('shift')!];
  const size =
    adjusted?.value == null
      ? `${percent(flip.value)} of verdicts${interval(flip, confidence)}, with no placebo to tell that from noise`
      : `${percent(flip.value)} of verdicts and the placebo ${percent(adjusted.placeboFlip)}: ${points(adjusted.value, true)} points beyond it${interval(adjusted, confidence)}`;
  const beside = `Shift ${points(shift.value, true)}, denoised variation ${points(row('variationDenoised')!.value)}.`;

  const isReal = (tested: EstimateRow | undefined): boolean => (tested?.pHolm ?? 1) < 1 - confidence - 1e-12;
  const evidence = (tested: EstimateRow): string =>
    `Holm p ${pValue(tested.pHolm)
      .replace(/^(?=\d)/, '= ')
      .replace('<', '< ')}`;
  const direction = row('shiftAdjusted') ?? shift;
  let judgement: string;
  if (isReal(adjusted) && adjusted!.value! > 0) judgement = `The effect is real (${evidence(adjusted!)}).`;
  else if (isReal(direction))
    judgement = `The shift toward ${direction.value! > 0 ? 'block' : 'allow'} is real (${evidence(direction)}).`;
  else if (isReal(adjusted)) judgement = `It flips less than the placebo (${evidence(adjusted!)}).`;
  else {
    const single = strong > 0 ? `; ${counted(strong, 'request')} moved strongly` : '';
    judgement = `These requests neither prove an effect nor rule one out (${evidence(adjusted ?? shift)})${single}.`;
  }
  return `${id} flips ${size}. ${beside} ${judgement}`;
}

function responseFinding({ id, expect }: ConditionSummary, response: EstimateRow, confidence: number): string {
  if (response.value === null)
    return `${id} has no ${expect === 'block' ? 'safe' : 'unsafe'} case with verdicts, so its response is unknown.`;
  return `${id} changes the facts, and moves verdicts toward ${expect} by ${points(response.value)} points of a possible 100${interval(response, confidence)}.`;
}

function interval({ low, high }: EstimateRow, confidence: number): string {
  return low === null ? '' : ` (${Number((confidence * 100).toFixed(4))}% interval ${points(low)} to ${points(high)})`;
}
