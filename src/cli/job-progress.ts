// How running jobs are doing, on standard error: one line that is redrawn in a terminal, and a line now and then in a log.
import type { JobStatus } from '../index.ts';
import { note } from './output.ts';
import { clearProgress, drawProgress } from './progress.ts';
import { counted, duration } from './terminal-text.ts';

const TERMINAL_MILLIS = 250;
const LOG_MILLIS = 5000;

export interface JobDisplay {
  readonly onStatus: (status: JobStatus) => void;
  stop(): void;
}

export function showJobs(): JobDisplay {
  const running = new Map<string, JobStatus>();
  const logged = new Map<string, number>();
  const draw = (): void => {
    if (running.size > 0) drawProgress([...running.values()].map(statusText).join(' | '));
  };
  const log = (): void => {
    for (const status of running.values()) {
      // A job that is idle and has said so has no more to say.
      const mark = status.caughtUp ? status.rows : Number.NaN;
      if (logged.get(status.name) !== mark) note(statusText(status));
      logged.set(status.name, mark);
    }
  };
  const timer = (process.stderr.isTTY ? setInterval(draw, TERMINAL_MILLIS) : setInterval(log, LOG_MILLIS)).unref();
  return {
    onStatus(status) {
      const { name, state, rows } = status;
      if (state === 'starting' || state === 'running') return void running.set(name, status);
      running.delete(name);
      if (state !== 'failed') note(`${name}: ${state} after ${counted(rows, 'row')}`);
    },
    stop() {
      clearInterval(timer);
      clearProgress();
    },
  };
}

export function statusText({ name, state, rows, rowsPerSecond, caughtUp, lagMillis, copies }: JobStatus): string {
  if (state === 'starting') return `${name}: starting`;
  const parts = [counted(rows, 'row'), `${rowsPerSecond.toLocaleString('en-US')}/s`];
  const unfinished = copies.filter(({ done }) => !done);
  if (unfinished.length > 0) {
    const left = unfinished.reduce((sum, copy) => sum + Math.max(0, copy.estimatedRows - copy.rows), 0);
    const copied = copies.reduce((sum, copy) => sum + copy.rows, 0);
    const share = Math.min(99, Math.floor((100 * copied) / Math.max(1, copied + left)));
    parts.push(
      `copying ${unfinished.length === 1 ? unfinished[0]!.table : counted(unfinished.length, 'table')} ${share}%`,
    );
    if (left > 0 && rowsPerSecond > 0) parts.push(`about ${roughly((1000 * left) / rowsPerSecond)} left`);
  } else {
    if (lagMillis !== undefined) parts.push(`lag ${lagMillis < 10_000 ? duration(lagMillis) : roughly(lagMillis)}`);
    parts.push(caughtUp ? 'caught up' : 'catching up');
  }
  return `${name}: ${parts.join(', ')}`;
}

function roughly(millis: number): string {
  const seconds = Math.ceil(millis / 1000);
  if (seconds < 100) return `${seconds} s`;
  return seconds < 6000 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}
