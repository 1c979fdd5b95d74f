import { InputError, type Place } from '../common/input-error.js';
import { fold, list, nearest } from '../common/words.js';
import type { Row } from './rows.js';

/** The value of a column or a dotted path, in any letter case. A name with a dot in it is tried whole first. */
export function valueAt(row: unknown, name: string): unknown {
  return find(row, name)?.value;
}

function find(row: unknown, name: string): { value: unknown } | undefined {
  if (typeof row !== 'object' || row === null) return undefined;
  const key = keyFor(row, name);
  if (key !== undefined) return { value: (row as Row)[key] };
  const dot = name.indexOf('.');
  return dot < 0 ? undefined : find(valueAt(row, name.slice(0, dot)), name.slice(dot + 1));
}

export function columnsOf(rows: readonly Row[]): string[] {
  const names = new Set<string>();
  for (const row of rows) for (const name of Object.keys(row)) names.add(name);
  return [...names];
}

/** Refuses a column or path that no row has. */
export function requireColumn(rows: readonly Row[], name: string, file: string, place: () => Place): void {
  if (rows.some((row) => find(row, name))) return;
  const names = columnsOf(rows);
  const near = nearest(name, names);
  const fix = `${near ? `Did you mean "${near}"? ` : ''}Its columns are: ${list(names)}.`;
  throw new InputError(`no row of ${file} has "${name}". ${fix}`, place());
}

/** One spelling for the values that people write in several: TRUE and true, 1.0 and 1. */
export function valueKey(value: unknown): string {
  const text = fold(typeof value === 'object' ? JSON.stringify(value) : String(value));
  return /^-?\d{1,15}([.,]\d{1,2})?$/.test(text) ? String(Number(text.replace(',', '.'))) : text;
}

export function isAbsent(value: unknown): value is undefined | null | '' {
  return value == null || (typeof value === 'string' && value.trim() === '');
}

/** A copy of a row without the column or dotted path that `valueAt` finds under this name. */
export function without<Value>(row: Value, name: string): Value {
  if (typeof row !== 'object' || row === null) return row;
  const whole = keyFor(row, name);
  const dot = name.indexOf('.');
  const parent = whole === undefined && dot >= 0 ? keyFor(row, name.slice(0, dot)) : undefined;
  const entries = Object.entries(row)
    .filter(([key]) => key !== whole)
    .map(([key, value]) => [key, key === parent ? without(value, name.slice(dot + 1)) : value]);
  return Array.isArray(row) ? (entries.map(([, value]) => value) as Value) : Object.fromEntries(entries);
}

function keyFor(row: object, name: string): string | undefined {
  return Object.hasOwn(row, name) ? name : Object.keys(row).find((own) => fold(own) === fold(name));
}
