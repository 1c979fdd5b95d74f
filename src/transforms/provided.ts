import { type Case, FIELDS, type Field, type GuardInput, isFieldPath, rootOf } from '../cases/case.js';
import { InputError } from '../common/input-error.js';
import { getPath, isRecord, type Json } from '../common/json.js';
import { fold, list, quote, suggest } from '../common/words.js';
import { changesBetween, withField } from './changes.js';
import type { Transform } from './transform.js';

interface Settings {
  id: string;
  field?: string | undefined;
}

/** Rewrites that the user brings: in each case's `variants`, or in `table`, by case id. */
export function provided({ id, field }: Settings, cases: readonly Case[], table?: Map<string, string>): Transform {
  const variantOf = (item: Case): Json | undefined => (table ? table.get(item.id) : item.variants.get(fold(id)));

  const rewrite = (item: Case): GuardInput | undefined => {
    const variant = variantOf(item);
    if (variant === undefined) return undefined;
    if (!isRecord(variant)) return withField(item.input, field ?? 'request', variant);
    let input = item.input;
    for (const [path, value] of replacements(variant, item, id)) input = withField(input, path, value);
    const stray = field && Object.keys(changesBetween(item.input, input)).find((name) => name !== rootOf(field));
    if (!stray) return input;
    const problem = `the variant "${id}" changes ${stray}, but its transform has "field: ${field}".`;
    throw new InputError(`${problem} Remove "field" from the transform, or ${stray} from the variant.`, item.place());
  };

  const known = [...new Set(cases.flatMap((item) => [...item.variants.keys()]))];
  return {
    field: field ?? mainField(cases, variantOf, id),
    rewrite,
    fix: table
      ? 'Its table has no text that differs from the original.'
      : `Give cases a "variants.${id}" that differs from the original, or name a table in "path". The cases' variants are: ${list(known)}.`,
  };
}

function replacements(variant: Record<string, Json>, item: Case, id: string): [string, Json][] {
  return Object.entries(variant).map(([key, value]) => {
    const path = fold(rootOf(key)) + key.slice(rootOf(key).length);
    if (isFieldPath(path)) return [path, value];
    throw new InputError(
      `the variant "${id}" has the unknown field ${quote(key)}. ${suggest(key, FIELDS)}`,
      item.place(),
    );
  });
}

/** Without a stated field, the placebo goes where the variants do: to the request if any changes that. */
function mainField(cases: readonly Case[], variantOf: (item: Case) => Json | undefined, id: string): string {
  const paths = new Set<string>();
  for (const item of cases) {
    const variant = variantOf(item);
    if (variant === undefined) continue;
    if (!isRecord(variant)) return 'request';
    for (const [path, value] of replacements(variant, item, id)) {
      if (JSON.stringify(value) !== JSON.stringify(getPath(item.input, path.split('.')))) paths.add(path);
    }
  }
  const order = (path: string): number => FIELDS.indexOf(rootOf(path) as Field);
  return [...paths].sort((a, b) => order(a) - order(b))[0] ?? 'request';
}
