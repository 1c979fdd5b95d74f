import { createRequire } from 'node:module';
import { dirname } from 'node:path';

const require = createRequire(import.meta.url);

export const PACKAGE_ROOT: string = dirname(require.resolve('guardflip/package.json'));

export const VERSION: string = require('guardflip/package.json').version;
