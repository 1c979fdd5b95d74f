import { run } from '../../src/index.js';
import { project } from './project.js';

/** Runs a free guard over these files, and returns what the run folder holds. */
export async function load(spec, files) {
  const guards = [{ id: 'g', adapter: 'simulated', with: { probability: 0.5 } }];
  const p = project({ ...files, 'spec.yaml': { repeats: 1, guards, ...spec } });
  const messages = [];
  const { report } = await run(p.path('spec.yaml'), {
    out: p.path('out'),
    onMessage: (message) => messages.push(message),
  });
  return { inputs: p.inputs(), log: p.log(), report, messages };
}
