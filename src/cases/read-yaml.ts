import { isPair, isScalar, visit } from 'yaml';
import { InputError, type Place } from '../common/input-error.js';
import { YamlFile } from '../common/yaml-file.js';
import { listIn, type Rows } from './rows.js';

/** As in 007, +4912345 and 0x1F, which stand for their text. */
const NOT_A_QUANTITY = /^(\+|-?0[\dxo])/;

/** Reads YAML records, and keeps YAML's own readings from changing what was typed. */
export function readYaml(file: string, from: Place): Rows<unknown> {
  const yaml = new YamlFile(file, from, (document, placeAt) =>
    visit(document, {
      Scalar(role, node, parents) {
        if (node.type !== 'PLAIN' || role === 'key') return;
        if (typeof node.value === 'string' && /^[^\s#]/.test(node.comment ?? '')) {
          const fix = 'Put the text in quotes, or write "# " with a space if this is a comment.';
          throw new InputError(`YAML would drop the text from "#" on. ${fix}`, placeAt(node.range![0]));
        }
        const parent = parents.at(-1);
        const isName =
          isPair(parent) && isScalar(parent.key) && /^(id|case|trajectory|cluster)$/i.test(String(parent.key.value));
        if (
          typeof node.value === 'number' &&
          (NOT_A_QUANTITY.test(node.source!) || (isName && String(node.value) !== node.source))
        )
          node.value = node.source;
      },
    }),
  );
  const { rows, path } = listIn(yaml.value ?? [], (key) => yaml.place([key]));
  return { rows, place: (index) => yaml.place([...path, index]) };
}
