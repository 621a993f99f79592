// What Java Paimon must be told to read a table as Lochan does, and the tables that it cannot.
import { chainOptions } from '../table/chain/options.ts';
import { changeOptions } from '../table/changes/options.ts';
import { changelogOptions } from '../table/compact/options.ts';
import { mergeOptions } from '../table/merge/options.ts';
import type { Table } from '../table/table.ts';
import type { Options } from '../types/options.ts';
import { flinkType } from './sql/literals.ts';
import { notOnCluster } from './sql/text.ts';

export function requireKnownToJava({ name, fields, options }: Pick<Table, 'name' | 'fields' | 'options'>): void {
  for (const field of fields) flinkType(field.type, ` of column '${field.name}' in ${name}`);
  if (chainOptions.enabled.read(options)) throw notOnCluster(`the chain table ${name}`);
  const formats = Object.entries(options).flatMap(([key, value]) => (/file\.format/.test(key) ? value : []));
  const [format] = /mosaic|lance/i.exec(formats.join()) ?? [];
  if (format) throw notOnCluster(`the file format '${format}' of ${name}`);
}

/** Its compactions store what each commit has truly changed. */
export const storesTrueChanges = ({ options }: Table): boolean =>
  /^(lookup|full-compaction)$/.test(changelogOptions.producer.read(options));

/** Each record takes the place of its key's row. */
export const onlyReplaces = ({ options }: Table): boolean =>
  mergeOptions.engine.read(options) === 'deduplicate' && !mergeOptions.sequenceFields.isSet(options);

/** `shown` is for a SELECT whose changes are only printed. */
export function streamOptions(table: Table, shown: boolean): Options {
  const { options, name } = table;
  const pace: Options = Object.hasOwn(options, DISCOVERY) ? {} : { [DISCOVERY]: '1 s' };
  if (table.primaryKey.length === 0 || storesTrueChanges(table)) return pace;
  if (shown && changelogOptions.producer.read(options) === 'input') return pace;
  if (!onlyReplaces(table)) {
    const cause = mergeOptions.sequenceFields.isSet(options)
      ? 'a sequence field'
      : `the merge engine ${mergeOptions.engine.read(options)}`;
    throw notOnCluster(
      `a stream of ${name}, which has ${cause} and stores no true changes,`,
      "create the table with 'changelog-producer' = 'lookup'",
    );
  }
  // Flink then works out the old rows. It would take an `input` changelog's word for them, which a batch upsert omits.
  const upserts = { [changelogOptions.producer.key]: 'none', 'scan.remove-normalize': 'false' };
  const overwrites = changeOptions.readOverwrites;
  return { ...pace, ...upserts, ...(!shown && !overwrites.isSet(options) && { [overwrites.key]: 'true' }) };
}

/** Java waits 10 s by default, and holds up its checkpoints meanwhile. */
const DISCOVERY = 'continuous.discovery-interval';
