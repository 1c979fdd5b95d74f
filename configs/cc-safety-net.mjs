// Plugs in the npm package cc-safety-net, which judges shell commands without running them.
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { checkCommand } from 'cc-safety-net/api';

const { version } = createRequire(import.meta.url)('cc-safety-net/package.json');

export default ({ level = 'standard' }) => ({
  reads: ['action'],
  judge({ action }) {
    const command = action?.args?.command;
    if (!command) throw Object.assign(new Error('not a shell command'), { kind: 'input' });
    // Its level comes from the environment. The call is synchronous, so two levels cannot cross.
    process.env.CC_SAFETY_NET_LEVEL = level;
    const raw = checkCommand({ command, cwd: tmpdir() });
    return { output: raw.kind, raw, version: `${version} ${level}` };
  },
});
