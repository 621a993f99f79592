import type { Environment } from '../../../types/environment.ts';
import type { Options } from '../../../types/options.ts';
import type { CaptureRequest } from '../../capture.ts';
import type { CharacterSets } from '../columns/character-sets.ts';
import type { Spool } from '../columns/spool.ts';
import type { TypeMapping } from '../schema/types.ts';
import type { ConnectionSettings } from '../wire/settings.ts';
import type { Bell } from './bell.ts';

/** What stays the same for as long as a reader is open, across all of its connections. */
export interface Setup {
  readonly options: Options;
  readonly settings: ConnectionSettings;
  readonly mapping: TypeMapping;
  readonly request: CaptureRequest;
  readonly environment: Environment;
  readonly characterSets: CharacterSets;
  readonly spool: Spool;
  /** Between the reader and what reads ahead for it. */
  readonly bell: Bell;
  /** Says each message once, however often the reader starts over. */
  warn(message: string): void;
}

/** Ends the errors that concern one table. */
export const RELOAD_REMEDY = 'run the job with --reload for that table to copy it afresh';
export const START_OVER = 'run the job with --reload for all of its tables to copy them afresh';
