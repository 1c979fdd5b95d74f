const SECRET_WORD =
  /((?<!mon|tur|hot|don|hoc)key|token|secret|password|passwd|passphrase|authorization|authentication|credential|cookie)s?\d*$|^(auth|bearer|jwt|pwd|pass)$/;
/** These name something about a key or a token, or a key of a map. */
const NOT_THE_SECRET =
  /\b(key|token) (file|path|dir|url|uri|limit|count|budget|length|type|name|env|words?|phrases?)$|\b(input|output|result|response|label|score|verdict|field|json|sort) keys?$/;

/** Whether an option, header or variable is named like a secret: `apiKey` and `GUARD_TOKEN`, but not `keywords`. */
export function isSecretName(name: string): boolean {
  const words = name
    .replace(/([a-z\d])([A-Z])/g, '$1 $2')
    .toLowerCase()
    .split(/[^a-z\d]+/);
  return words.some((word) => SECRET_WORD.test(word)) && !NOT_THE_SECRET.test(words.join(' '));
}

/** Whether this value of a setting with this name is a secret. A count, such as `maxTokens: 50`, is none. */
export function isSecret(name: string, value: string | number): boolean {
  if (typeof value === 'number') return /passw|secret/i.test(name);
  return isSecretName(name) && !(/tokens|max.?token/i.test(name) && /^\d+$/.test(value));
}
