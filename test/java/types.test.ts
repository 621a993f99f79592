import { numbers } from '../../scripts/statements.ts';
import { extremes, FILTERS, MANY_VALUES, manyValues } from './every-type.ts';
import { takeTurns } from './turns.ts';

/** Java gives up a dictionary at 1 MiB, which is 131,072 values of eight bytes. */
const ROWS = 170_000;

const KEY = 'bo, i8, i16, i32, i64, f32, f64, d18, d38, ch, s, vb, dt, tm, ts0, ts3, ts6, ts9, lz6';
const PARTITION = 'bo, i8, i16, i32, i64, f32, f64, d5, d38, ch, dt, tm, ts0, ts3, ts6, ts9, lz6';

/** Lochan encodes small files itself, unless they have nanoseconds. The first round would write every row. */
const { 'TIMESTAMP(9)': _, ...columnValues } = MANY_VALUES;
const repeating = manyValues('few_values', { columnValues, spread: 0 });
const fewValues = { ...repeating, write: (round, writer) => repeating.write(round + 1, writer) };

takeTurns(
  'Java and Lochan take turns with every type',
  [
    manyValues('many_values'),
    manyValues('many_values_from_java', { creator: 'Java' }),
    fewValues,
    extremes('values_appended', 'types_parquet', '', { filters: FILTERS }),
    extremes('values_keyed', 'types_parquet', "(PRIMARY KEY (id) NOT ENFORCED) WITH ('bucket' = '4')", {
      filters: FILTERS,
    }),
    extremes('keys_sorted', 'key_primary', `(PRIMARY KEY (${KEY}) NOT ENFORCED) WITH ('bucket' = '1')`, { id: 'n' }),
    extremes('keys_hashed', 'key_primary', `(PRIMARY KEY (${KEY}) NOT ENFORCED) WITH ('bucket' = '5')`, { id: 'n' }),
    extremes('partition_types', 'part_types', `PARTITIONED BY (${PARTITION})`),
    extremes('partition_names', 'part_strings', 'PARTITIONED BY (p)', { filters: ["p = 'a/b'", 'p IS NULL'] }),
  ],
  {
    setUp: [numbers('numbers', ROWS, 'INT')],
    goldenTables: ['types_parquet', 'key_primary', 'part_types', 'part_strings'],
  },
);
