import { secretsIn } from '../../types/secrecy.ts';
import { Lexer, type Token } from './lexer.ts';

/** The values of a script's `'key' = 'value'` options that hold a secret as plain text. The script need not parse. */
export function* secretTokens(script: string): Generator<{ readonly key: string; readonly value: Token }> {
  const lexer = new Lexer(script);
  let key: Token | undefined;
  for (let token = lexer.next(); token.kind !== 'end'; token = lexer.next()) {
    if (token.key === '=') continue;
    const isText = token.kind === 'string' || token.kind === 'unclosed';
    if (key && isText && secretsIn({ [key.text]: token.text }).length > 0) yield { key: key.text, value: token };
    key = token.kind === 'string' ? token : undefined;
  }
}

/** The script with a `*` for each character of the secrets in its `'key' = 'value'` options. */
export function maskSecrets(script: string): string {
  let masked = '';
  for (const { value } of secretTokens(script)) {
    const { start, end } = value;
    masked += script.slice(masked.length, start + 1) + script.slice(start + 1, end - 1).replace(/./g, '*');
  }
  return masked + script.slice(masked.length);
}
