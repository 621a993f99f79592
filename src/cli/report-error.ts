import { maskSecrets } from '../sql/parse/mask-secrets.ts';
import { hasKind, LochanError, messageOf, type Position, REPORT_BUG } from '../types/errors.ts';
import { harmless, styled, widthOf } from './terminal-text.ts';

export interface Script {
  readonly text: string;
  /** The file that it came from. */
  readonly name?: string;
}

/** How many characters of a long line are shown on each side of the caret. */
const REACH = 60;
const EXIT_INTERRUPTED = 130;
const HARMLESS_YAML = /^[\s-]*(projection|filter|source-table|sink-table|tables|type|(primary|partition)-keys)\s*:/;

const scripts = new WeakMap<object, Script>();

/** Lets the report of `error` quote the line that it points at. */
export function inScript(error: unknown, script: Script): unknown {
  if (error instanceof LochanError) scripts.set(error, script);
  return error;
}

/** Like `inScript`. A pipeline's wrong line may be a password's, so most show only their key. */
export function inPipeline(error: unknown, { text, ...script }: Script): unknown {
  const lines = text
    .split('\n')
    .map((line) => (HARMLESS_YAML.test(line) ? line : `${/^[\s-]*(?:[\w.-]+\s*:)?/.exec(line)![0]} …`));
  return inScript(error, { ...script, text: lines.join('\n') });
}

export function printError(error: unknown): void {
  process.stderr.write(`${styled('error:', 'red', process.stderr)} ${harmless(describe(error))}\n`);
}

export const isCancellation = (error: unknown): boolean => hasKind(error, 'cancelled');

export function reportFailure(error: unknown): void {
  printError(error);
  process.exitCode = isCancellation(error) ? EXIT_INTERRUPTED : 1;
}

function describe(error: unknown): string {
  if (!(error instanceof LochanError)) {
    return error instanceof Error && !('syscall' in error)
      ? `internal error: ${error.stack}\n${REPORT_BUG}`
      : messageOf(error);
  }
  const { message, position, kind } = error;
  const script = scripts.get(error);
  if (!position || !script || kind === 'cancelled') return message;
  const place = `  at line ${position.line}, column ${position.column}${script.name ? ` of ${script.name}` : ''}`;
  return [message, place, ...quoteLine(script.text, position)].join('\n');
}

function quoteLine(text: string, { line, column }: Position): string[] {
  const source = maskSecrets(text).split('\n', line)[line - 1];
  if (source === undefined) return [];
  const show = (part: string): string => harmless(part.replaceAll('\t', ' ').replace(/\r$/, ''));
  const from = Math.max(0, column - 1 - REACH);
  const before = (from > 0 ? '…' : '') + show(source.slice(from, column - 1));
  const after = show(source.slice(column - 1, column - 1 + REACH)) + (source.length > column - 1 + REACH ? '…' : '');
  const margin = ' '.repeat(String(line).length);
  return [`  ${line} | ${before}${after}`, `  ${margin} | ${' '.repeat(widthOf(before))}^`];
}
