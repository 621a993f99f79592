// A job that leaves this machine, and one that comes back.
import type { Work } from '../engine/work.ts';
import type { JobContext } from '../sql/streams.ts';
import { LochanError } from '../types/errors.ts';
import type { Json } from '../types/json.ts';
import type { Options } from '../types/options.ts';
import type { Checkpoint } from './checkpoint.ts';
import type { Meter } from './meter.ts';

/** A checkpoint that has this holds the position at which the job left, and no commits. */
export type Away = Readonly<{
  /** Completes "the job has moved to …". */
  place: string;
  /** Only after `stopped` do the job's sinks hold exactly what it has read. */
  state: 'running' | 'stopped' | 'interrupted' | 'finished';
  /** For whoever has moved it. */
  details?: Json | undefined;
}>;

/** Flink SQL: statements that declare things, and then the one that does the work. */
export interface Submission {
  readonly settings: Options;
  readonly declarations: readonly string[];
  readonly statement: string;
}

/** Where a job stood when it left. `position` is undefined if it had never run here. */
export interface Departure extends Pick<Checkpoint, 'id' | 'position'> {
  /** The cluster goes on from a savepoint or a checkpoint of its own. */
  readonly resuming?: boolean;
  /** It comes back to start from the beginning. */
  readonly fresh?: boolean;
  /** Flink's plan. Absent if the job is not about to be submitted. */
  explain?(submission: Submission): Promise<string>;
}

export interface ClusterPlan extends Submission {
  /** Called before each submission, once the job is marked as away. */
  prepare?(): Promise<void>;
  /** One of these two follows, once it is known whether the cluster has taken the job. */
  started?(): Promise<void>;
  abandoned?(): Promise<void>;
  /** Called once the cluster has stopped the job with a savepoint. */
  stopped?(): Promise<void>;
  /** Present if the submission only rebuilds the job's state. Once it has, the job is stopped and resumed. */
  readonly isRebuilt?: (() => Promise<boolean>) | undefined;
}

export interface Homecoming {
  readonly position: Json | undefined;
  /** Called once that position is in the checkpoint. */
  arrived(): Promise<void>;
}

/** Takes the place of the job's loop. */
export interface Elsewhere {
  /** May refuse the move, before a running copy of the job is disturbed. */
  admit?(work: Work, saved: Checkpoint | undefined): Promise<void>;
  /** Any other copy is fenced off by now, and all its commits are made. */
  run(hold: JobHold): Promise<'finished' | 'stopped'>;
}

export interface JobHold {
  readonly job: JobContext;
  readonly meter: Meter;
  readonly checkpoint: Checkpoint;
  /** Throws if another copy has taken over. */
  mark(away: Away | undefined): Promise<void>;
}

/** Where a cluster keeps the state of the job in `folder`. */
export const awayFolder = (folder: string): string => `${folder}/flink`;

export function stillAway(name: string, folder: string, { place, state }: Away): LochanError {
  const remedies = {
    running: `it may be running there. Stop it first, which for a cluster is Ctrl-C under 'lochan run --on'. If it is gone for good, remove ${folder}`,
    interrupted:
      'it ended there without a savepoint, so nobody knows where it stands. Resume it there and stop it, or run it with --fresh to start from the beginning',
    finished: 'it has read its sources to their end. Run it with --fresh to start from the beginning',
    stopped: 'it cannot come back with its position. Run it with --fresh to start from the beginning',
  };
  return new LochanError('conflict', `job '${name}' has moved to ${place}, and ${remedies[state]}`);
}
