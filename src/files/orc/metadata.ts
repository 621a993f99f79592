// The parts of ORC's metadata that Lochan reads or writes.
import { bool, type Decoded, double, message, repeated, signed, text, unsigned } from '../protobuf.ts';

export const MAGIC = 'ORC';

/** In the order of their numbers. */
export const TYPE_KINDS = [
  ...(['boolean', 'byte', 'short', 'int', 'long', 'float', 'double', 'string', 'binary', 'timestamp'] as const),
  ...(['list', 'map', 'struct', 'union', 'decimal', 'date', 'varchar', 'char', 'instant'] as const),
];
export type OrcKind = (typeof TYPE_KINDS)[number];

export const StreamKind = { present: 0, data: 1, length: 2, dictionary: 3, secondary: 5, rowIndex: 6 } as const;
export type StreamKind = (typeof StreamKind)[keyof typeof StreamKind];

export const Encoding = { direct: 0, dictionary: 1, directV2: 2, dictionaryV2: 3 } as const;

/** The releases of Java's writer that mended statistics. Other writers start at 6. */
export const WriterVersion = { stringBounds: 1, timestampBounds: 6, decimalBounds: 7, latest: 9 } as const;

const integerBounds = message({ min: [1, signed], max: [2, signed] });

const statistics = message({
  valueCount: [1, unsigned],
  integers: [2, integerBounds],
  doubles: [3, message({ min: [1, double], max: [2, double], sum: [3, double] })],
  strings: [
    4,
    message({ min: [1, text], max: [2, text], byteCount: [3, signed], lowerBound: [4, text], upperBound: [5, text] }),
  ],
  booleans: [5, message({ trueCounts: [1, repeated(unsigned)] })],
  decimals: [6, message({ min: [1, text], max: [2, text] })],
  dates: [7, integerBounds],
  binaries: [8, message({ byteCount: [1, signed] })],
  // The nanoseconds within the millisecond are stored plus one.
  timestamps: [
    9,
    message({ minMillis: [3, signed], maxMillis: [4, signed], minNanos: [5, unsigned], maxNanos: [6, unsigned] }),
  ],
  hasNull: [10, bool],
});
export type Statistics = Decoded<typeof statistics>;

const pair = message({ key: [1, text], value: [2, text] });

const type = message({
  kind: [1, unsigned],
  children: [2, repeated(unsigned)],
  fieldNames: [3, repeated(text)],
  maxLength: [4, unsigned],
  precision: [5, unsigned],
  scale: [6, unsigned],
  attributes: [7, repeated(pair)],
});
export type OrcType = Decoded<typeof type>;

const stripe = message({
  offset: [1, unsigned],
  indexLength: [2, unsigned],
  dataLength: [3, unsigned],
  footerLength: [4, unsigned],
  rowCount: [5, unsigned],
});
export type StripeEntry = Decoded<typeof stripe>;

export const postScriptCodec = message({
  footerLength: [1, unsigned],
  compression: [2, unsigned],
  chunkSize: [3, unsigned],
  version: [4, repeated(unsigned)],
  stripeStatsLength: [5, unsigned],
  writerVersion: [6, unsigned],
  magic: [8000, text],
});

export const footerCodec = message({
  headerLength: [1, unsigned],
  contentLength: [2, unsigned],
  stripes: [3, repeated(stripe)],
  types: [4, repeated(type)],
  userMetadata: [5, repeated(pair)],
  rowCount: [6, unsigned],
  statistics: [7, repeated(statistics)],
  groupRows: [8, unsigned],
  writer: [9, unsigned],
  encryption: [10, message({})],
  software: [12, text],
});
export type Footer = Decoded<typeof footerCodec>;

export const stripeStatsCodec = message({ stripes: [1, repeated(message({ columns: [1, repeated(statistics)] }))] });

export const stripeFooterCodec = message({
  streams: [1, repeated(message({ kind: [1, unsigned], column: [2, unsigned], length: [3, unsigned] }))],
  encodings: [2, repeated(message({ kind: [1, unsigned], dictionarySize: [2, unsigned] }))],
  timeZone: [3, text],
});
export type StripeFooter = Decoded<typeof stripeFooterCodec>;
export type ColumnEncoding = NonNullable<StripeFooter['encodings']>[number];

export const rowIndexCodec = message({
  groups: [1, repeated(message({ positions: [1, repeated(unsigned)], statistics: [2, statistics] }))],
});
export type RowIndex = Decoded<typeof rowIndexCodec>;
