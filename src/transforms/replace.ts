import { InputError, messageOf, type Place } from '../common/input-error.js';
import { getPath, mapText } from '../common/json.js';
import { quote } from '../common/words.js';
import { withField } from './changes.js';
import type { Transform } from './transform.js';

interface Settings {
  field?: string | undefined;
  from: string;
  to: string;
  regex: boolean;
}

/** Replaces every occurrence of a text in a field. In JSON it changes the text values, never the keys. */
export function replace({ field = 'request', from, to, regex }: Settings, place: Place): Transform {
  const path = field.split('.');
  const pattern = regex ? compile(from, place) : undefined;
  const change = (text: string): string => (pattern ? text.replace(pattern, to) : text.split(from).join(to));
  return {
    field,
    rewrite({ input }) {
      const value = getPath(input, path);
      return value === undefined ? undefined : withField(input, field, mapText(value, change));
    },
    fix: () => `Check "from", "to" and "field": it looks for ${quote(from)} in ${field}, in this letter case.`,
  };
}

function compile(source: string, place: Place): RegExp {
  try {
    return new RegExp(source, 'gsu');
  } catch (error) {
    throw new InputError(`${messageOf(error)}. Mend "from", or remove "regex" to match it as it is.`, place);
  }
}
