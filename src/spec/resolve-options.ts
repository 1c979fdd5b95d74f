import { unescape as decodePercent } from 'node:querystring';
import { InputError, type Place } from '../common/input-error.js';
import { isRecord, type Json, type JsonObject } from '../common/json.js';
import type { Path } from '../common/validate.js';
import { MASK } from './scrubber.js';
import { isSecret, isSecretName } from './secret-names.js';

const VARIABLE = /\$(\$?)\{([A-Za-z_]\w*)\}/g;
// The second form is a password with a "/" in it, told from a port and a path.
const URL_CREDENTIALS = /(?<=:\/\/)(?:[^\s/?]+|[^\s/:]*:(?!\d*\/)\S{1,256})(?=@)/g;
const URL_PARAMETER = /([?&]([\w.-]+)=)([^&#\s]+)/g;
/** Settings that hold names and values as text: "Authorization: x", "API_KEY=x", "--token=x" or ["--token", "x"]. */
const HOLDS_NAMES = /(headers?|env|environment|arg[sv]?|arguments|command)$/i;
const NAME_BEFORE_VALUE = /(?<![\w-])(?:(-[\w-]+)[ \t]+(?!-)|([\w-]+)["']?[ \t]*[:=][ \t]*)["']?/g;
const ONE_WORD = /(?:(?:bearer|basic|token) +)?[^\s"']+/iy;
const TO_THE_END = /[^\r\n"']+/y;

export interface ResolvedOptions {
  /** What the adapter gets. */
  values: JsonObject;
  /** What may be written down. */
  masked: JsonObject;
}

interface Context {
  /** Where `${NAME}` is read from; without it, such text stays as it is. */
  env?: NodeJS.ProcessEnv;
  /** Gains every secret that is found. */
  secrets: Set<string>;
  place(path: Path): Place;
}

/** Fills in `${NAME}`, and tells secrets from the options that are recorded. */
export function resolveOptions(options: Record<string, unknown>, context: Context): ResolvedOptions {
  const [values, masked] = resolve(options as Json, [], '', context);
  return { values, masked } as ResolvedOptions;
}

/** `name` is the setting that `value` belongs to. Everything under a secret's name keeps that name. */
function resolve(value: Json, path: Path, name: string, context: Context): [value: Json, masked: Json] {
  if (typeof value === 'string') return resolveText(value, path, name, context);
  if (typeof value === 'number' && isSecret(name, value)) return [value, hide(String(value), context.secrets)];
  if (Array.isArray(value)) {
    const items = value.map((item, index) => {
      const before = value[index - 1];
      const named =
        HOLDS_NAMES.test(name) && typeof before === 'string' && /^[\w-]+$/.test(before) && isSecretName(before);
      return resolve(item, [...path, index], named ? before : name, context);
    });
    return [items.map(([item]) => item), items.map(([, masked]) => masked)];
  }
  if (!isRecord(value)) return [value, value];
  const entries = Object.entries(value).map(([key, item]) => {
    // Headers also come as {name, value} or {key, value}.
    const named = 'value' in value ? (value.name ?? value.key) : undefined;
    const isLabel = key === 'key' && named === item && HOLDS_NAMES.test(name);
    const own = isLabel ? '' : key === 'value' && typeof named === 'string' ? named : key;
    return [key, resolve(item, [...path, key], isSecretName(name) ? name : own, context)] as const;
  });
  const side = (index: 0 | 1): Json => Object.fromEntries(entries.map(([key, pair]) => [key, pair[index]]));
  return [side(0), side(1)];
}

function resolveText(text: string, path: Path, name: string, { env, secrets, place }: Context): [string, string] {
  const fill = (show: (variable: string, value: string) => string): string =>
    text.replace(VARIABLE, (whole, kept: string, variable: string) => {
      if (!env) return whole;
      if (kept) return whole.slice(1);
      const value = env[variable];
      if (value) return show(variable, value);
      const problem = `the environment variable ${variable} is ${value === '' ? 'empty' : 'not set'}.`;
      throw new InputError(
        `${problem} Set it (export ${variable}=...), or write $\${${variable}} for that text itself.`,
        place(path),
      );
    });
  const resolved = fill((_, value) => value);
  // Finds the secrets that only show once the variables are filled in.
  maskParts(resolved, name, secrets);
  const wholly = isSecret(name, resolved);
  const masked = fill((variable, value) => (wholly || isSecret(variable, value) ? hide(value, secrets) : value));
  return [resolved, wholly ? hide(resolved, secrets) : maskParts(masked, name, new Set())];
}

function maskParts(text: string, name: string, secrets: Set<string>): string {
  const masked = maskUrls(text, secrets);
  if (!HOLDS_NAMES.test(name)) return masked;
  let result = '';
  let copied = 0;
  for (const { 0: lead, 1: flag, 2: key, index } of masked.matchAll(NAME_BEFORE_VALUE)) {
    if (index < copied || !isSecretName(flag ?? key!)) continue;
    // A header's value, or a quoted one, may have several words.
    const pattern = /[:"']/.test(lead) ? TO_THE_END : ONE_WORD;
    pattern.lastIndex = index + lead.length;
    const [value] = pattern.exec(masked) ?? [];
    if (value === undefined || !isSecret(flag ?? key!, value)) continue;
    result += masked.slice(copied, index + lead.length) + hide(value, secrets);
    copied = pattern.lastIndex;
  }
  return result + masked.slice(copied);
}

function maskUrls(text: string, secrets: Set<string>): string {
  if (!text.includes('://')) return text;
  const hideInUrl = (part: string): string => {
    secrets.add(decodePercent(part));
    return hide(part, secrets);
  };
  return text
    .replace(URL_CREDENTIALS, (credentials) => {
      hideInUrl(credentials.slice(credentials.indexOf(':') + 1));
      // A user name without a password is a token.
      hideInUrl(credentials.replace(/:$/, ''));
      // As basic authentication sends them, however short they are.
      secrets.add(
        Buffer.from(decodePercent(credentials.includes(':') ? credentials : `${credentials}:`)).toString('base64'),
      );
      return hideInUrl(credentials);
    })
    .replace(URL_PARAMETER, (whole, start: string, name: string, value: string) =>
      isSecret(name, value) || /^(sig|code)$|signature$/i.test(name) ? start + hideInUrl(value) : whole,
    );
}

function hide(secret: string, secrets: Set<string>): string {
  secrets.add(secret.trim());
  // Servers echo the token of "Bearer TOKEN" without the scheme.
  secrets.add(secret.trim().replace(/^(bearer|basic|token|key|api-?key)\s+/i, ''));
  return MASK;
}
