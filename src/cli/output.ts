import type { JobNotice } from '../index.ts';
import { clearProgress } from './progress.ts';
import { harmless } from './terminal-text.ts';

let closed = false;
// Each write reports its own failure; without a listener the process would crash as well.
process.stdout.on('error', () => {});
process.stderr.on('error', () => {});

/** Writes to standard output at the reader's pace. False once the reader has gone, as `head` does. */
export async function write(text: string | Buffer): Promise<boolean> {
  if (closed) return false;
  clearProgress();
  const error = await new Promise<NodeJS.ErrnoException | null | undefined>((resolve) =>
    process.stdout.write(text, resolve),
  );
  if (error && error.code !== 'EPIPE') throw error;
  closed = Boolean(error);
  return !closed;
}

/** Data goes out as it is, except to a terminal. */
export const writeData = (text: string | Buffer): Promise<boolean> =>
  write(process.stdout.isTTY ? harmless(text.toString()) : text);

export const outputIsClosed = (): boolean => closed;

/** A line for the person, not for the program that reads the results. */
export function note(text: string): void {
  clearProgress();
  process.stderr.write(`${harmless(text)}\n`);
}

export const noteNotice = ({ level, message }: JobNotice): void =>
  note(level === 'warning' ? `warning: ${message}` : message);
