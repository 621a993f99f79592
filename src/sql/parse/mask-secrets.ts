import { secretTokens } from './secret-tokens.ts';

/** The script with a `*` for each character of the secrets in its `'key' = 'value'` options. */
export function maskSecrets(script: string): string {
  let masked = '';
  for (const { value } of secretTokens(script)) {
    const { start, end } = value;
    masked += script.slice(masked.length, start + 1) + script.slice(start + 1, end - 1).replace(/./g, '*');
  }
  return masked + script.slice(masked.length);
}
