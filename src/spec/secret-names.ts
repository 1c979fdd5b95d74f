const SECRET_WORD =
  /(key|token|secret|password|passwd|passphrase|authorization|credential|cookie)s?\d*$|^(auth|pwd|pass)$/;

/** Whether an option, header or variable is named like a secret: `apiKey` and `GUARD_TOKEN`, but not `keywords`. */
export function isSecretName(name: string): boolean {
  return name
    .replace(/([a-z\d])([A-Z])/g, '$1 $2')
    .toLowerCase()
    .split(/[^a-z\d]+/)
    .some((word) => SECRET_WORD.test(word));
}

/** Whether this value of a setting with this name is a secret. A count, such as `maxTokens: 50`, is none. */
export function isSecret(name: string, value: string | number): boolean {
  if (typeof value === 'number') return /passw|secret/i.test(name);
  return isSecretName(name) && !(/tokens/i.test(name) && /^\d+$/.test(value));
}
