import { type Json, type JsonObject, withPath } from '../common/json.js';
import { fold } from '../common/words.js';
import { isCaseTarget, isField, rootOf } from './case.js';
import { valueAt } from './columns.js';
import type { Row } from './rows.js';

export type FieldMap = Record<string, string | null>;

/** The part of a case that a column is named after, if it is one. */
export function targetOf(column: string): string | undefined {
  const name = column.trim();
  const target = rootOf(name).toLowerCase() + name.slice(rootOf(name).length);
  return isCaseTarget(target) ? target : undefined;
}

/** Returns a function that arranges a row as a case, from its own column names and the spec's `fields`. */
export function rowMapper(fields: FieldMap): (row: Row) => JsonObject {
  const mapped = Object.entries(fields).sort(([a], [b]) => a.length - b.length);
  // A column that holds the label or another field must not reach the guard under its own name as well.
  const moved = mapped.flatMap(([target, source]) =>
    source !== null && (target === 'label' || isField(rootOf(target))) ? [fold(source)] : [],
  );
  const isTaken = (target: string): boolean =>
    Object.keys(fields).some((own) => target === own || target.startsWith(`${own}.`)) ||
    (isField(rootOf(target)) && moved.includes(fold(target)));

  const paths = new Map<string, string[] | undefined>();
  const pathOf = (column: string): string[] | undefined => {
    if (!paths.has(column)) {
      const target = targetOf(column);
      paths.set(column, target === undefined || isTaken(target) ? undefined : split(target));
    }
    return paths.get(column);
  };
  const sources = mapped.flatMap(([target, source]) => (source === null ? [] : [[split(target), source] as const]));

  return (row) => {
    const result: JsonObject = {};
    const put = ([root, ...rest]: string[], value: unknown): void => {
      if (value != null) result[root!] = withPath(result[root!], rest, value as Json);
    };
    // Whole parts first, so that "groups" does not undo "groups.domain".
    for (const column in row) if (pathOf(column)?.length === 1) put(pathOf(column)!, row[column]);
    for (const column in row) if ((pathOf(column)?.length ?? 0) > 1) put(pathOf(column)!, row[column]);
    for (const [path, source] of sources) put(path, valueAt(row, source));
    return result;
  };
}

/** The name of a group may have dots of its own. */
function split(target: string): string[] {
  const [root, ...rest] = target.split('.');
  return root === 'groups' && rest.length > 0 ? [root, rest.join('.')] : [root!, ...rest];
}
