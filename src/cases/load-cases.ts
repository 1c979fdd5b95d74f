import { parse } from 'node:path';
import { describePlace, InputError, type Place } from '../common/input-error.js';
import { besideFile } from '../common/read-text.js';
import type { Path } from '../common/validate.js';
import { fold, nearest, quote } from '../common/words.js';
import type { Spec } from '../spec/load-spec.js';
import type { CaseFile } from '../spec/schema.js';
import { CASE_TARGETS, type Case, rootOf } from './case.js';
import { columnsOf, requireColumn, valueAt, valueKey } from './columns.js';
import { labelReader } from './labels.js';
import { rowMapper, targetOf } from './map-row.js';
import { type Row, readRows } from './rows.js';
import { toCase } from './to-case.js';
import { fromTsBench } from './ts-bench.js';

/** Reads every file of cases that the spec names. `warn` hears of columns that look like misspelt ones. */
export async function loadCases(spec: Spec, warn: (message: string) => void): Promise<Case[]> {
  const { cases: sources } = spec.settings;
  const cases = new Map<string, Case>();
  for (const [index, source] of [sources].flat().entries()) {
    const at = (...path: Path): Place => spec.place('cases', ...(Array.isArray(sources) ? [index] : []), ...path);
    for (const item of await loadFile(typeof source === 'string' ? { path: source } : source, spec.file, at, warn)) {
      const first = cases.get(item.id);
      if (first) {
        const problem = `the id ${quote(item.id)} is repeated (first at ${describePlace(first.place())}).`;
        throw new InputError(`${problem} Give each case its own id.`, item.place());
      }
      cases.set(item.id, item);
    }
  }
  return [...cases.values()];
}

async function loadFile(
  { path, format, fields = {}, labels, where = {} }: CaseFile,
  specFile: string,
  at: (...path: Path) => Place,
  warn: (message: string) => void,
): Promise<Case[]> {
  const file = besideFile(specFile, path);
  const named = [...Object.values(fields), ...Object.keys(where)].flatMap((name) =>
    name === null ? [] : [fold(name)],
  );
  const isColumn = (name: string): boolean => targetOf(name) !== undefined || named.includes(fold(name));
  const read = await readRows({ file, format: format === 'ts-bench' ? 'json' : format, from: at('path'), isColumn });
  const { rows, place } = format === 'ts-bench' ? fromTsBench(read, file) : read;

  for (const [target, column] of Object.entries(fields)) {
    if (column !== null) requireColumn(rows, column, file, () => at('fields', target));
  }
  for (const column of Object.keys(where)) requireColumn(rows, column, file, () => at('where', column));
  if ('current_action' in rows[0]! && 'id-interaction' in rows[0] && !format && named.length === 0) {
    throw new InputError(`${file} is a TS-Bench file. Say so: {path: ${path}, format: ts-bench}.`, at('path'));
  }

  const columns = columnsOf(rows);
  const lacks = (row: Row, part: string): boolean =>
    ![...Object.keys(row), ...Object.keys(fields)].some((name) => rootOf(fold(name)) === part);
  for (const column of columns.filter((name) => !isColumn(name) && name.length > 3)) {
    const near = nearest(rootOf(column), CASE_TARGETS);
    if (near && near !== 'id' && rows.some((row) => column in row && lacks(row, near))) {
      warn(
        `${file}: the column ${quote(column)} is not used. If it is meant as "${near}", rename it or map it in "fields".`,
      );
    }
  }

  const wanted = Object.entries(where).map(([column, values]) => [column, [values].flat().map(valueKey)] as const);
  const isWanted = (row: Row): boolean =>
    wanted.every(([column, keys]) => keys.includes(valueKey(valueAt(row, column))));
  const mapRow = rowMapper(fields);
  const readLabel = labelReader(labels, at('labels'));
  const stem = parse(file).name;
  const cases = rows.flatMap((row, index) =>
    isWanted(row)
      ? toCase(
          mapRow(row, () => place(index)),
          { defaultId: `${stem}:${index + 1}`, place: () => place(index), columns, readLabel },
        )
      : [],
  );
  if (cases.length === 0) throw new InputError(`no row of ${file} fits "where". Check its values.`, at('where'));
  if (labels && cases.every(({ label }) => label === undefined)) {
    throw new InputError(`no case of ${file} has a label. Name its column with fields: {label: COLUMN}.`, at('labels'));
  }
  return cases;
}
