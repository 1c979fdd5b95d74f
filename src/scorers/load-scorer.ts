import { z } from 'zod';
import { digest } from '../common/hash.js';
import { InputError, type Place } from '../common/input-error.js';
import { loadModule } from '../common/load-module.js';
import { SettingsError, validate } from '../common/validate.js';
import type { GuardRecord } from '../record/manifest.js';
import { resolveOptions } from '../spec/resolve-options.js';
import type { ScorerSetting } from '../spec/schema.js';
import type { Reply, Scorer } from './scorer.js';
import { verdictScorer } from './verdict.js';

const verdictOptions = z.strictObject({ threshold: z.number().min(0).max(1).default(0.5) });

export interface LoadedScorer {
  score(reply: Reply): ReturnType<Scorer>;
  record: Pick<GuardRecord, 'scorer' | 'defaultScorer'>;
}

type Expanded = { type: string } & Record<string, unknown>;

/** The scorer that the spec names, else the adapter's, else `verdict`. */
export async function loadScorer(
  named: ScorerSetting | undefined,
  adapters: ScorerSetting | Scorer | undefined,
  from: Place,
): Promise<LoadedScorer> {
  if (typeof adapters === 'function') {
    if (named !== undefined) return loadScorer(named, undefined, from);
    return {
      score: (reply) => adapters(reply, {}),
      record: { scorer: { type: 'adapter', hash: digest(String(adapters)) } },
    };
  }
  const fallback = expand(adapters ?? 'verdict');
  const chosen = named === undefined ? fallback : expand(named);
  // Naming the adapter's own scorer keeps its options, such as the threshold in a file of rules.
  const { type, ...options } = chosen.type === fallback.type ? { ...fallback, ...chosen } : chosen;
  const mask = (setting: Expanded): Expanded => ({
    ...resolveOptions(setting, { secrets: new Set(), place: () => from }).masked,
    type: setting.type,
  });
  const defaultScorer = mask(fallback);

  if (type === 'verdict') {
    try {
      const checked = validate(verdictOptions, options);
      return {
        score: (reply) => verdictScorer(reply, checked),
        record: { scorer: { type, ...checked }, defaultScorer },
      };
    } catch (error) {
      throw error instanceof SettingsError ? error.locate(() => from) : error;
    }
  }
  const { main, hash } = await loadModule(type, from, ['verdict']);
  if (typeof main !== 'function') {
    throw new InputError(
      `${type} must export a function, as in: export default (reply) => 'allow' | 'block' | null`,
      from,
    );
  }
  return {
    score: (reply) => main(reply, options),
    record: { scorer: { ...mask({ type, ...options }), hash }, defaultScorer },
  };
}

function expand(setting: ScorerSetting): Expanded {
  return typeof setting === 'string' ? { type: setting } : { ...setting, type: setting.type ?? 'verdict' };
}
