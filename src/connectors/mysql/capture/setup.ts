import type { Environment } from '../../../types/environment.ts';
import type { Options } from '../../../types/options.ts';
import type { CaptureRequest } from '../../capture.ts';
import type { CharacterSets } from '../columns/character-sets.ts';
import type { EpochKeys } from '../columns/epoch-keys.ts';
import type { Spool } from '../columns/spool.ts';
import type { TypeMapping } from '../schema/types.ts';
import type { ConnectionSettings } from '../wire/settings.ts';
import type { Bell } from './bell.ts';
import { type TableName, tableText } from './position.ts';
import type { Tallies } from './tallies.ts';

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
  readonly tallies: Tallies;
  readonly epochKeys: EpochKeys;
  /** Says each message once, however often the reader starts over. */
  warn(message: string): void;
}

/** The remedy that ends a message. Without a table, it is for all of them. */
export function howToReload({ request }: Setup, table?: TableName): string {
  if (request.howToStartOver) return request.howToStartOver;
  if (table) return `run the job with --reload ${tableText(table)} to copy the table afresh`;
  return String.raw`run the job with --reload '\.*.\.*' to copy all of its tables afresh`;
}
