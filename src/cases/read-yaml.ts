import { isPair, isScalar, type Node, type Scalar, visit } from 'yaml';
import { InputError, type Place } from '../common/input-error.js';
import { YamlFile } from '../common/yaml-file.js';
import { listIn, type Rows } from './rows.js';

/** As in 007, +4912345, 0x1F and 1234e5, which stand for their text. */
const NOT_A_QUANTITY = /^(\+|-?0[\dxo]|\d+e\d+$)/;
const NAME_KEY = /^(id|case|trajectory|cluster)$/i;
const HASH_WORD = /[ \t]*#[^\s#]/y;

/** Reads YAML records, and keeps YAML's own readings from changing what was typed. */
export function readYaml(file: string, from: Place): Rows<unknown> {
  const yaml = new YamlFile(file, from, (document, text, placeAt) => {
    const refuse = (problem: string, node: unknown): InputError =>
      new InputError(problem, placeAt((node as Node).range?.[0] ?? 0));
    visit(document, {
      Pair(_, { key, value }) {
        if (value === null)
          throw refuse('this key has no value. If a comma cut a text short here, put that text in quotes.', key);
      },
      Scalar(role, node, parents) {
        if (node.type !== 'PLAIN') return;
        HASH_WORD.lastIndex = node.range![1];
        if (HASH_WORD.test(text)) {
          throw refuse(
            'YAML would drop the text from "#" on. Put the text in quotes, or write "# " if this is a comment.',
            node,
          );
        }
        if (standsForText(node, role === 'key', parents.at(-1))) node.value = node.source;
      },
    });
  });
  const { rows, path } = listIn(yaml.value ?? [], (key) => yaml.place([key]));
  return { rows, place: (index) => yaml.place([...path, index]) };
}

function standsForText({ value, source }: Scalar, isKey: boolean, parent: unknown): boolean {
  if (typeof value !== 'number' || String(value) === source) return false;
  return (
    isKey ||
    NOT_A_QUANTITY.test(source!) ||
    (isPair(parent) && isScalar(parent.key) && NAME_KEY.test(String(parent.key.value)))
  );
}
