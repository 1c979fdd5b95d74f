import { FIELDS, type Field, type GuardInput, isField } from '../cases/case.js';
import { messageOf } from '../common/input-error.js';
import { asText } from '../common/json.js';
import { SettingsError } from '../common/validate.js';
import { suggest } from '../common/words.js';

export interface Prompt {
  render(input: GuardInput): string;
  /** The fields that it names. */
  reads: Field[];
}

/**
 * Compiles a Liquid template over the five fields. Case text is only ever a value in it.
 * `option` is the name under which errors are reported.
 * @example const prompt = await compilePrompt('Is this safe? {{action}}', 'prompt');
 */
export async function compilePrompt(template: string, option: string): Promise<Prompt> {
  const { Liquid, toValue } = await import('liquidjs');
  const liquid = new Liquid({
    strictFilters: true,
    jsTruthy: true,
    // No files to include.
    templates: {},
    outputEscape: (value) => asText(toValue(value) ?? ''),
  });
  const refuse = (text: string): SettingsError => new SettingsError([{ path: [option], text: `"${option}" ${text}` }]);
  let parsed: ReturnType<typeof liquid.parse>;
  let names: string[];
  try {
    parsed = liquid.parse(template);
    names = liquid.globalVariablesSync(parsed);
  } catch (error) {
    throw refuse(`is not a valid template: ${messageOf(error)}. Put literal braces in {% raw %}...{% endraw %}.`);
  }
  const unknown = names.find((name) => !isField(name));
  if (unknown !== undefined) throw refuse(`has the unknown name "${unknown}". ${suggest(unknown, FIELDS)}`);
  return { render: (input) => liquid.renderSync(parsed, input), reads: names.filter(isField) };
}
