import { Lexer, type Token } from '../sql/parse/lexer.ts';
import { secretsIn } from '../types/secrecy.ts';

/** The script with a `*` for each character of the secrets in its `'key' = 'value'` options. */
export function maskSecrets(script: string): string {
  const lexer = new Lexer(script);
  let masked = '';
  let key: Token | undefined;
  for (let token = lexer.next(); token.kind !== 'end'; token = lexer.next()) {
    if (token.key === '=') continue;
    const isText = token.kind === 'string' || token.kind === 'unclosed';
    if (key && isText && secretsIn({ [key.text]: token.text }).length > 0) {
      masked +=
        script.slice(masked.length, token.start + 1) + script.slice(token.start + 1, token.end - 1).replace(/./g, '*');
    }
    key = token.kind === 'string' ? token : undefined;
  }
  return masked + script.slice(masked.length);
}
