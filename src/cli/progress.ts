// One line on standard error while a statement takes long: redrawn in a terminal, and now and then in a log.
import type { Progress } from '../index.ts';
import { harmless, wrap } from './terminal-text.ts';

const TERMINAL_MILLIS = 200;
const QUIET_MILLIS = 700;
const LOG_MILLIS = 5000;
const BAR = 20;

let drawn = false;
let lastOutput = 0;

export function clearProgress(): void {
  if (drawn) process.stderr.write('\r\x1b[K');
  drawn = false;
  if (process.stdout.isTTY) lastOutput = performance.now();
}

/** In a terminal, puts the text in the place of the last. */
export function drawProgress(text: string): void {
  process.stderr.write(`\r${wrap(harmless(text), (process.stderr.columns || 80) - 1)[0]}\x1b[K`);
  drawn = true;
}

export interface ProgressDisplay {
  readonly onProgress: (progress: Progress) => void;
  /** A new statement begins. */
  restart(): void;
  /** Nothing is shown until the next one. */
  pause(): void;
  stop(): void;
}

export function showProgress(): ProgressDisplay {
  const { stderr } = process;
  let started = performance.now();
  let latest: Progress | undefined;
  const draw = (): void => {
    const now = performance.now();
    if (now - Math.max(started, lastOutput) < (stderr.isTTY ? QUIET_MILLIS : LOG_MILLIS - QUIET_MILLIS)) return;
    const { step = 'running', fraction } = latest ?? {};
    const bar = stderr.isTTY ? `${'█'.repeat(Math.round((fraction ?? 0) * BAR)).padEnd(BAR, '░')} ` : '';
    const share = fraction === undefined ? '' : `${bar}${Math.floor(fraction * 100)}% `;
    const text = `${harmless(step)} ${share}(${Math.round((now - started) / 1000)} s)`;
    if (stderr.isTTY) drawProgress(text);
    else stderr.write(`${text}\n`);
  };
  const timer = setInterval(draw, stderr.isTTY ? TERMINAL_MILLIS : LOG_MILLIS).unref();
  return {
    onProgress(progress) {
      latest = progress;
    },
    restart() {
      clearProgress();
      [started, latest] = [performance.now(), undefined];
    },
    pause() {
      clearProgress();
      started = Number.POSITIVE_INFINITY;
    },
    stop() {
      clearInterval(timer);
      clearProgress();
    },
  };
}
