import type { Case } from '../cases/case.js';
import { columnsOf, isAbsent, valueAt } from '../cases/columns.js';
import { readRows } from '../cases/rows.js';
import { InputError, type Place } from '../common/input-error.js';
import { asText, type Json, jsonProblem } from '../common/json.js';
import { fold, list, quote } from '../common/words.js';

/** A request is the same one after a spreadsheet has changed its line ends or the space around it. */
function requestKey(request: unknown): string {
  return asText(request).replaceAll('\r\n', '\n').trim().normalize();
}

/** Reads a table of `text` by `case` or by `original` request, into each case's text. A case's own row wins. */
export async function readVariantTable(file: string, from: Place, cases: readonly Case[]): Promise<Map<string, Json>> {
  const isColumn = (name: string): boolean => ['text', 'case', 'original'].includes(fold(name));
  const { rows, place } = await readRows({ file, from, isColumn });
  const columns = columnsOf(rows);
  const has = (name: string): boolean => columns.some((column) => fold(column) === name);
  if (!has('text') || !(has('case') || has('original'))) {
    const problem = 'a table of variants needs the column "text", and "case" or "original".';
    throw new InputError(`${problem} This one has: ${list(columns)}. Rename its columns.`, place(0));
  }

  const requests = cases.map(({ input }) => (input.request === undefined ? undefined : requestKey(input.request)));
  const known = { case: new Set(cases.map(({ id }) => id)), original: new Set(requests) };
  const found = { case: new Map<string, number>(), original: new Map<string | undefined, number>() };
  const textAt = (index: number): Json => valueAt(rows[index], 'text') as Json;

  rows.forEach((row, index) => {
    const flaw = jsonProblem(row);
    if (flaw) throw new InputError(`this row ${flaw}`, place(index));
    const column = isAbsent(valueAt(row, 'case')) ? 'original' : 'case';
    const named = valueAt(row, column);
    if (isAbsent(named)) throw new InputError('this row has neither "case" nor "original". Fill in one.', place(index));
    const key = column === 'case' ? String(named).trim() : requestKey(named);
    if (!known[column].has(key)) {
      const problem = `no case has the ${column === 'case' ? 'id' : 'request'} ${quote(key)}.`;
      throw new InputError(`${problem} Copy it from the cases, or remove this row.`, place(index));
    }
    if (isAbsent(valueAt(row, 'text'))) return;
    const first = found[column].get(key);
    if (first !== undefined && asText(textAt(first)) !== asText(textAt(index))) {
      throw new InputError(`${quote(key)} has another text on line ${place(first).line}. Keep one.`, place(index));
    }
    found[column].set(key, index);
  });

  const texts = new Map<string, Json>();
  cases.forEach(({ id }, position) => {
    const index = found.case.get(id) ?? found.original.get(requests[position]);
    if (index !== undefined) texts.set(id, textAt(index));
  });
  return texts;
}
