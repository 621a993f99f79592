// The process that a file or folder belongs to, so that another can tell when it has been abandoned.
import { hostname } from 'node:os';
import type { JsonObject } from '../format/json.ts';
import type { Environment } from '../types/environment.ts';

export const RENEWAL_MILLIS = 2000;

export interface Holder {
  readonly host: string;
  readonly pid: number;
  readonly token: string;
  /** By the holder's own clock. */
  readonly renewed: number;
}

/** A container's process has the same id after a restart, so this process knows what it holds by the tokens. */
export const heldHere = new Set<string>();

export function thisHolder(token: string, environment: Environment): Holder {
  return { host: hostname(), pid: process.pid, token, renewed: environment.now() };
}

export function holderOf(json: JsonObject): Holder {
  return {
    host: json.text('host'),
    pid: json.number('pid'),
    token: json.text('token'),
    renewed: Number(json.raw('renewed')),
  };
}

/** Of a process on another machine, only its renewals can tell. */
export function mayLive({ host, pid, token }: Holder): boolean {
  if (host !== hostname()) return true;
  return pid === process.pid ? heldHere.has(token) : isRunning(pid);
}

export function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code !== 'ESRCH';
  }
}
