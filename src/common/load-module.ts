import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { digest } from './hash.js';
import { InputError, messageOf, type Place } from './input-error.js';
import { LIMITS } from './limits.js';
import { besideFile, readBytes } from './read-text.js';
import { suggest } from './words.js';

export interface UserModule {
  /** The default export. */
  main: unknown;
  /** Of the entry file alone. */
  hash: string;
}

function isModulePath(name: string): boolean {
  return /^\.{0,2}[/\\]|\.[cm]?[jt]s$/.test(name);
}

/**
 * Loads a user's JavaScript or TypeScript, by path or package name, as seen from the file that names it.
 * `builtIn` are the names that could have been meant instead.
 */
export async function loadModule(name: string, from: Place, builtIn: readonly string[] = []): Promise<UserModule> {
  const { createJiti } = await import('jiti');
  // No cache in memory, so that the code which runs is the code that was hashed.
  const jiti = createJiti(resolve(from.file), { moduleCache: false, interopDefault: false });
  const installed = /^\.|^\//.test(name) ? undefined : jiti.esmResolve(name, { try: true });
  if (!installed?.startsWith('file:') && !isModulePath(name)) {
    const fix = `${suggest(name, builtIn)} A file of your own needs its path, as in ./${name}.js.`;
    throw new InputError(`"${name}" is neither built in nor an installed package. ${fix}`, from);
  }
  const file = installed?.startsWith('file:') ? fileURLToPath(installed) : besideFile(from.file, name);
  const hash = digest(readBytes(file, LIMITS.dataFileBytes, from));
  try {
    const main = await jiti.import<{ __esModule?: boolean; default?: unknown }>(resolve(file), { default: true });
    // TypeScript and Babel compile a default export to `exports.default`.
    return { main: main?.__esModule ? main.default : main, hash };
  } catch (error) {
    throw new InputError(`cannot load ${name}. Fix this in it: ${messageOf(error)}`, from);
  }
}
