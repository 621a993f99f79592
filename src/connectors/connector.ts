// What a connector is given, and what it gives back.

import type { Sink, Source } from '../sql/ports.ts';
import type { Field } from '../types/data-type.ts';
import type { Environment } from '../types/environment.ts';
import type { OptionSection, Options } from '../types/options.ts';

/** A column declared `METADATA [FROM 'key']`. */
export interface MetadataField extends Field {
  readonly key: string;
}

/** A table with a `'connector'` other than `paimon`. */
export interface ConnectorTable {
  /** For messages. */
  readonly name: string;
  /** The physical columns. Those of the primary key are NOT NULL. */
  readonly fields: readonly Field[];
  /** A source's fields are the physical ones and then these. */
  readonly metadata: readonly MetadataField[];
  /** The fields of a sink that writes metadata: the physical columns and the metadata that is not VIRTUAL, as declared. */
  readonly persisted: readonly (Field | MetadataField)[];
  readonly primaryKey: readonly string[];
  readonly partitionKeys: readonly string[];
  readonly options: Options;
  /** Throws unless the session may use a local file or folder that the connector has come upon. */
  readonly checkPath?: (path: string) => void;
}

export interface ConnectorContext {
  readonly environment: Environment;
  /** The session's `table.local-time-zone`. */
  readonly timeZone: string;
  /** Takes the `print` connector's lines, each with its line end. */
  print(text: string, stream: 'stdout' | 'stderr'): Promise<void> | void;
}

/** Both methods check the table's options, which Flink too does on use and not at CREATE. */
export interface Connector {
  /** What the reference lists for it. */
  readonly reference?: readonly OptionSection[];
  source?(table: ConnectorTable, context: ConnectorContext): Source;
  sink?(table: ConnectorTable, context: ConnectorContext): Sink;
}
