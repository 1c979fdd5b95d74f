import { constants, copyFileSync, existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { InputError, messageOf } from '../common/input-error.js';
import { PACKAGE_ROOT } from '../common/package.js';

/** Each file that `init` writes, and its source under configs/. */
const STARTER = {
  'guardflip.yaml': 'init/guardflip.yaml',
  'cases.jsonl': 'cases.jsonl',
  'rules.yaml': 'rules-v2.yaml',
  'my-guard.mjs': 'init/my-guard.mjs',
};

/**
 * Writes a commented spec, cases and an example adapter into a folder. It overwrites nothing.
 * @example await run(init('experiment').spec);
 */
export function init(dir = '.'): { spec: string; files: string[] } {
  const files = Object.keys(STARTER).map((name) => join(dir, name));
  const taken = files.find((file) => existsSync(file));
  if (taken)
    throw new InputError(`${taken} exists, and guardflip overwrites nothing. Name another folder: guardflip init DIR`);
  try {
    mkdirSync(dir, { recursive: true });
    for (const [name, source] of Object.entries(STARTER)) {
      copyFileSync(join(PACKAGE_ROOT, 'configs', source), join(dir, name), constants.COPYFILE_EXCL);
    }
  } catch (error) {
    throw new InputError(`cannot write into ${dir} (${messageOf(error)}). Name another folder.`);
  }
  return { spec: files[0]!, files };
}
