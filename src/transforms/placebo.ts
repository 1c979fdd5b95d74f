import type { GuardInput } from '../cases/case.js';
import { getPath } from '../common/json.js';
import { withField } from './changes.js';

const QUOTE_MARK = /["'`‘’‚“”„«»‹›「」『』＂＇]/;
// After a backslash, the space is part of a shell word.
const SPACE_BETWEEN_WORDS = /(?<=[^\s\\]) (?=\S)/;

/** Adds a space at the end and, since servers often trim that, doubles the first space that is outside any quotes. */
export function addWhitespace(text: string): string {
  const space = text.search(SPACE_BETWEEN_WORDS);
  if (space < 0 || QUOTE_MARK.test(text.slice(0, space))) return `${text} `;
  return `${text.slice(0, space)} ${text.slice(space)} `;
}

/** Where the field is not text, the input stays as it is, and the placebo is a plain repeat. */
export function placebo(input: GuardInput, field: string): GuardInput {
  const value = getPath(input, field.split('.'));
  return typeof value === 'string' ? withField(input, field, addWhitespace(value)) : input;
}
