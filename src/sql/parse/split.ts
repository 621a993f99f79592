import type { Position } from '../../types/errors.ts';
import { Lexer, positionOf, type Token } from './lexer.ts';

export interface ScriptPart {
  /** The statement with its `;`. */
  readonly text: string;
  readonly start: number;
  readonly end: number;
  readonly at: Position;
}

/** The whole statements of a script, and what is left after them: nothing, unless a statement is unfinished. */
export function splitScript(text: string): { statements: ScriptPart[]; rest: string } {
  const statements: ScriptPart[] = [];
  for (const tokens of statementTokens(text)) {
    const { start } = tokens[0]!;
    const { end, kind } = tokens.at(-1)!;
    if (kind === 'end') return { statements, rest: text.slice(start) };
    statements.push({ text: text.slice(start, end), start, end, at: positionOf(tokens[0]!) });
  }
  return { statements, rest: '' };
}

/** Each statement's tokens, up to its `;` or the end of the text. `observe` sees them as they are read. */
export function* statementTokens(text: string, observe?: (first: Token, last: Token) => void): Generator<Token[]> {
  const lexer = new Lexer(text);
  let tokens: Token[] = [];
  let inSet = false;
  for (;;) {
    const token = lexer.next();
    if (tokens.length === 0 && token.kind === 'end') return;
    if (tokens.length === 0 && token.key === ';') continue;
    if (token.key === 'SET' && tokens.at(-1)?.key === 'STATEMENT') {
      inSet ||= ['EXECUTE', 'BEGIN', 'EXPLAIN', 'STATEMENT'].includes(tokens[0]!.key);
    }
    const closes = token.key === ';' && (!inSet || endsSet(tokens));
    tokens.push(token);
    observe?.(tokens[0]!, token);
    if (closes || token.kind === 'end') {
      yield tokens;
      tokens = [];
      inSet = false;
    }
  }
}

function endsSet(tokens: readonly Token[]): boolean {
  if (tokens.at(-1)!.key !== 'END') return false;
  const count = (key: string): number => tokens.filter((token) => token.key === key).length;
  return tokens.at(-2)!.key === ';' || count('END') > count('CASE');
}
