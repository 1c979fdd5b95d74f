import { createRequire } from 'node:module';
import type * as Jsonc from 'jsonc-parser';
import { InputError, messageOf, type Place } from '../common/input-error.js';
import { lineAt } from '../common/read-text.js';
import { listIn, type Rows } from './rows.js';

/** JSON.parse tells no lines. This slower parser does, and is loaded only to place an error. */
function locator(): typeof Jsonc {
  return createRequire(import.meta.url)('jsonc-parser');
}

export function readJsonLines(text: string, file: string): Rows<unknown> {
  const rows: unknown[] = [];
  const lines: number[] = [];
  text.split(/\r\n?|\n/).forEach((line, index) => {
    if (line.trim() === '') return;
    try {
      rows.push(JSON.parse(line.trim()));
    } catch (error) {
      const fix = 'Put one whole JSON object on each line, or state "format: json" for a JSON list.';
      throw new InputError(`this line is not valid JSON (${messageOf(error)}). ${fix}`, { file, line: index + 1 });
    }
    lines.push(index + 1);
  });
  return { rows, place: (index) => ({ file, line: lines[index] }) };
}

export function readJson(text: string, file: string): Rows<unknown> {
  let document: unknown;
  try {
    document = text.trim() === '' ? [] : JSON.parse(text);
  } catch (error) {
    const errors: Jsonc.ParseError[] = [];
    orNothing(() => locator().parse(text, errors, { disallowComments: true }));
    const fix = 'Mend it here, or state "format: jsonl" if the file has one object on each line.';
    const place = { file, line: lineAt(text, errors[0]?.offset ?? 0) };
    throw new InputError(`this is not valid JSON (${messageOf(error)}). ${fix}`, place);
  }
  const placeOf = (...path: (string | number)[]): Place => {
    const node = orNothing(() => locator().findNodeAtLocation(locator().parseTree(text)!, path));
    return { file, line: lineAt(text, node?.offset ?? 0) };
  };
  const { rows, path } = listIn(document, placeOf);
  return { rows, place: (index) => placeOf(...path, index) };
}

/** The locator recurses, so extreme nesting overflows it. The error is then reported without its line. */
function orNothing<Value>(find: () => Value): Value | undefined {
  try {
    return find();
  } catch {
    return undefined;
  }
}
