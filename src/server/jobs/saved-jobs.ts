// What the server keeps of its jobs: in the warehouse, like their checkpoints, so that neither outlasts the other.

import type { JobHome } from '../../catalog/catalogs.ts';
import { type Documents, FileDocuments, objectKind } from '../../catalog/documents.ts';
import { invalid } from '../../types/errors.ts';
import type { JobEvent, JobSource } from '../api/types.ts';

export interface SavedJob extends Pick<JobSource, 'language' | 'text' | 'on'> {
  /** A server starts the jobs that are `running`. One that has failed still is, as a restart may have mended the cause. */
  readonly state: 'running' | 'stopped' | 'finished';
  /** The names under which its statements, or its pipeline, keep their checkpoints. */
  readonly checkpoints: readonly string[];
}

interface SavedEvents {
  /** Newest first. */
  readonly events: readonly JobEvent[];
}

export interface SavedJobs {
  readonly definitions: Documents<SavedJob>;
  readonly events: Documents<SavedEvents>;
}

function requireOneOf<T>(value: T, ...allowed: T[]): void {
  if (!allowed.includes(value)) throw new Error(`it has the value ${value}`);
}

const JOB = objectKind('job', (json) => {
  requireOneOf(json.text('language'), 'sql', 'yaml');
  requireOneOf(json.text('state'), 'running', 'stopped', 'finished');
  return [json.text('text'), json.texts('checkpoints'), json.optional('on', json.text)];
});

const EVENTS = objectKind('job', (json) => {
  return json.objects('events').map((event) => [event.text('level'), event.text('message')]);
});

export function savedJobs({ store, warehouse }: JobHome): SavedJobs {
  return {
    definitions: new FileDocuments(store, `${warehouse}/.server/jobs`, JOB),
    events: new FileDocuments(store, `${warehouse}/.server/events`, EVENTS),
  };
}

/** The name stands in file names, some of which ignore letter case, and in the labels of metrics. */
export function requireJobName(name: string): void {
  if (/^[a-z0-9][a-z0-9._-]{0,63}$/.test(name)) return;
  throw invalid(
    "a job's name has up to 64 lower-case letters, digits, '.', '_' and '-', and starts with a letter or digit",
  );
}
