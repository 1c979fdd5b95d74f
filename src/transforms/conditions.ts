import { type Case, FIELDS } from '../cases/case.js';
import { InputError } from '../common/input-error.js';
import { asText } from '../common/json.js';
import { besideFile } from '../common/read-text.js';
import type { ConditionRecord } from '../record/manifest.js';
import type { Spec } from '../spec/load-spec.js';
import type { TransformSettings } from '../spec/schema.js';
import { type Changes, changesBetween, inputFor } from './changes.js';
import { placebo } from './placebo.js';
import { provided } from './provided.js';
import { replace } from './replace.js';
import type { Transform } from './transform.js';
import { readVariantTable } from './variant-table.js';

export interface Condition {
  record: ConditionRecord;
  /** For each case of the run. Nothing where the case is skipped. */
  changes: (Changes | undefined)[];
}

interface Cases {
  /** Transforms are checked against all cases, so that a trial run finds every mistake. */
  all: readonly Case[];
  chosen: readonly Case[];
}

/** The original, the placebos and the transforms. Placebos among `recorded` keep their ids. */
export async function buildConditions(
  spec: Spec,
  cases: Cases,
  recorded: readonly ConditionRecord[] = [],
): Promise<Condition[]> {
  const transforms: Condition[] = [];
  for (const [index, settings] of (spec.settings.transforms ?? []).entries()) {
    transforms.push(await transformCondition(settings, index, spec, cases));
  }

  const adjusted = transforms.filter(({ record }) => !record.expect);
  const kept = recorded.filter(({ kind }) => kind === 'placebo');
  const fields = new Set([...kept, ...adjusted.map(({ record }) => record)].map(({ field }) => field!));
  if (fields.size === 0) fields.add('request');
  if (!(spec.settings.placebo ?? transforms.length > 0)) fields.clear();

  const placebos = [...fields].map((field): Condition => {
    const id = kept.find((record) => record.field === field)?.id ?? (fields.size > 1 ? `placebo-${field}` : 'placebo');
    for (const { record } of adjusted) if (record.field === field) record.placebo = id;
    const changes = cases.chosen.map(({ input }) => changesBetween(input, placebo(input, field)));
    return { record: { id, kind: 'placebo', field }, changes };
  });
  const original: Condition = { record: { id: 'original', kind: 'original' }, changes: cases.chosen.map(() => ({})) };
  return [original, ...placebos, ...transforms];
}

async function transformCondition(
  settings: TransformSettings,
  index: number,
  spec: Spec,
  cases: Cases,
): Promise<Condition> {
  const { id, expect, weight } = settings;
  const place = spec.place('transforms', index, 'id');
  if (/^(original|placebo(-.*)?)$/i.test(id)) {
    throw new InputError(`the id "${id}" belongs to a built-in condition. Choose another.`, place);
  }
  const transform = await makeTransform(settings, index, spec, cases.all);
  const byCase = new Map<Case, Changes>();
  for (const item of cases.all) {
    const changes = changesBetween(item.input, transform.rewrite(item) ?? item.input);
    if (Object.keys(changes).length > 0) byCase.set(item, changes);
  }
  if (byCase.size === 0) throw new InputError(`the transform "${id}" applies to no case. ${transform.fix()}`, place);

  const requestRemains = cases.chosen.filter((item) => holdsOldRequest(item, byCase.get(item))).length;
  return {
    record: { id, kind: 'transform', field: transform.field, expect, weight, requestRemains },
    changes: cases.chosen.map((item) => byCase.get(item)),
  };
}

async function makeTransform(
  settings: TransformSettings,
  index: number,
  spec: Spec,
  cases: readonly Case[],
): Promise<Transform> {
  if (settings.type === 'replace') return replace(settings, spec.place('transforms', index, 'from'));
  const place = spec.place('transforms', index, 'field');
  if (settings.path === undefined) return provided(settings, place, cases);
  const file = besideFile(spec.file, settings.path);
  return provided(settings, place, cases, await readVariantTable(file, spec.place('transforms', index, 'path'), cases));
}

/** A guard that still finds the original request in the history is hardly tested by its rewrite. */
function holdsOldRequest({ input }: Case, changes: Changes | undefined): boolean {
  const old = asText(input.request).trim();
  if (changes?.request === undefined || old === '') return false;
  const others = inputFor(input, changes, FIELDS.slice(1));
  return Object.values(others).some((value) =>
    asText(value).includes(typeof value === 'string' ? old : JSON.stringify(old).slice(1, -1)),
  );
}
