import { InputError, type Place } from '../common/input-error.js';
import { getPath, isRecord, type Json, type JsonObject, withPath } from '../common/json.js';
import { fold } from '../common/words.js';
import { isCaseTarget, isField, rootOf } from './case.js';
import { valueAt, without } from './columns.js';
import type { Row } from './rows.js';

export type FieldMap = Record<string, string | null>;

/** The part of a case that a column is named after, if it is one. */
export function targetOf(column: string): string | undefined {
  const target = column.trim().replace(/^(action\.(tool|args)(?=\.|$)|[^.]*)/i, (start) => start.toLowerCase());
  return isCaseTarget(target) ? target : undefined;
}

/** Returns a function that arranges a row as a case, from its own column names and the spec's `fields`. */
export function rowMapper(fields: FieldMap): (row: Row, place: () => Place) => JsonObject {
  const sources = Object.entries(fields)
    .flatMap(([target, source]) => (source === null ? [] : [{ path: split(target), source }]))
    .sort((a, b) => a.path.length - b.path.length);
  // A column that is taken for another field does not reach the guard under its own name as well.
  const moved = sources.filter(({ path }) => isField(path[0]!)).map(({ source }) => fold(source));
  const isTaken = (target: string): boolean =>
    Object.keys(fields).some((own) => target === own || target.startsWith(`${own}.`)) ||
    (isField(rootOf(target)) && moved.includes(fold(target)));

  const paths = new Map<string, string[]>();
  const pathOf = (column: string): string[] => {
    if (!paths.has(column)) {
      const target = targetOf(column);
      paths.set(column, target === undefined || isTaken(target) ? [] : split(target));
    }
    return paths.get(column)!;
  };

  return (row, place) => {
    const result: JsonObject = {};
    // Wherever the label stands, the guard must not find it.
    const seen = fields.label ? without(row, fields.label) : row;
    const from = (path: string[]): Row => (isField(path[0]!) ? seen : row);
    const put = (path: string[], value: unknown): void => {
      if (value == null) return;
      const blocked = textOnTheWay(result, path);
      if (blocked) {
        const fix = `Keep one, or ignore the first with fields: {${blocked}: null}.`;
        throw new InputError(`"${blocked}" is text, so it cannot also have "${path.join('.')}". ${fix}`, place());
      }
      const [root, ...rest] = path as [string, ...string[]];
      const part = result[root];
      // In place, since a table may have hundreds of variant columns.
      if (rest.length === 1 && !isField(root) && isRecord(part)) part[rest[0]!] = value as Json;
      else result[root] = withPath(part, rest, value as Json);
    };
    // Whole parts first, so that "groups" does not undo "groups.domain".
    const own = Object.keys(row).filter((column) => pathOf(column).length > 0);
    for (const column of own.sort((a, b) => pathOf(a).length - pathOf(b).length)) {
      put(pathOf(column), from(pathOf(column))[column]);
    }
    for (const { path, source } of sources) put(path, valueAt(from(path), source));
    return result;
  };
}

/** The start of `path` that holds text or a list, which setting `path` would destroy. */
export function textOnTheWay(value: unknown, path: readonly string[]): string | undefined {
  for (let length = 1; length < path.length; length++) {
    const step = getPath(value, path.slice(0, length));
    const enters = isRecord(step) || (Array.isArray(step) && Object.hasOwn(step, path[length]!));
    if (step != null && !enters) return path.slice(0, length).join('.');
  }
  return undefined;
}

/** Names of groups and ids of variants may have dots of their own, and a variant keeps its dotted path whole. */
function split(target: string): string[] {
  const [root, ...rest] = target.split('.') as [string, ...string[]];
  if (isField(root) || rest.length === 0) return [root, ...rest];
  const field = root === 'variants' ? rest.findIndex((step, index) => index > 0 && isField(fold(step))) : -1;
  return field < 0 ? [root, rest.join('.')] : [root, rest.slice(0, field).join('.'), rest.slice(field).join('.')];
}
