// The parts of Parquet's metadata that Lochan reads or rewrites, with the ids that the format gives them.
import { binary, bool, type Decoded, i8, i32, i64, list, struct, text } from './thrift.ts';

/** The name that Java and Lochan give a file's schema. */
export const PAIMON_ROOT = 'paimon_schema';

export const Physical = { boolean: 0, int32: 1, int64: 2, int96: 3, float: 4, double: 5, bytes: 6, fixed: 7 } as const;
export const Repetition = { required: 0, optional: 1, repeated: 2 } as const;

/** The older annotations, which some writers and readers still rely on. */
export const Converted = {
  utf8: 0,
  map: 1,
  mapEntries: 2,
  list: 3,
  enum: 4,
  decimal: 5,
  date: 6,
  timeMillis: 7,
  timeMicros: 8,
  timestampMillis: 9,
  timestampMicros: 10,
  uint8: 11,
  uint16: 12,
  uint32: 13,
  uint64: 14,
  int8: 15,
  int16: 16,
  json: 19,
} as const;

const marker = struct({}, {});
const unit = struct({}, { millis: [1, marker], micros: [2, marker], nanos: [3, marker] });
const clock = struct({ adjustedToUtc: [1, bool], unit: [2, unit] }, {});

const logicalType = struct(
  {},
  {
    string: [1, marker],
    map: [2, marker],
    list: [3, marker],
    decimal: [5, struct({ scale: [1, i32], precision: [2, i32] }, {})],
    date: [6, marker],
    time: [7, clock],
    timestamp: [8, clock],
    integer: [10, struct({ bits: [1, i8], signed: [2, bool] }, {})],
    uuid: [14, marker],
    float16: [15, marker],
  },
);

const schemaElement = struct(
  { name: [4, text] },
  {
    type: [1, i32],
    typeLength: [2, i32],
    repetition: [3, i32],
    childCount: [5, i32],
    converted: [6, i32],
    scale: [7, i32],
    precision: [8, i32],
    fieldId: [9, i32],
    logical: [10, logicalType],
  },
);

const statistics = struct(
  {},
  {
    nullCount: [3, i64],
    distinctCount: [4, i64],
    max: [5, binary],
    min: [6, binary],
    maxIsExact: [7, bool],
    minIsExact: [8, bool],
    nanCount: [9, i64],
  },
);

const chunkPlace = { type: [1, i32], valueCount: [5, i64], size: [7, i64], dataOffset: [9, i64] } as const;
const chunkExtras = { dictionaryOffset: [11, i64], statistics: [12, statistics] } as const;

const chunkMetadata = struct(
  { ...chunkPlace, encodings: [2, list(i32)], path: [3, list(text)], codec: [4, i32], rawSize: [6, i64] },
  chunkExtras,
);
const locatedChunk = struct(chunkPlace, { ...chunkExtras, bloomOffset: [14, i64], bloomSize: [15, i32] });

const rowGroup = struct(
  {
    columns: [1, list(struct({ offset: [2, i64], chunk: [3, chunkMetadata] }, {}))],
    rawSize: [2, i64],
    rowCount: [3, i64],
  },
  { offset: [5, i64], size: [6, i64] },
);

export const footerCodec = struct(
  { version: [1, i32], schema: [2, list(schemaElement)], rowCount: [3, i64], rowGroups: [4, list(rowGroup)] },
  { createdBy: [6, text], columnOrders: [7, list(struct({}, { byType: [1, marker] }))] },
);

/** The start of a footer, which is quick to read however many row groups follow. */
export const footerSchemaCodec = struct({ schema: [2, list(schemaElement)] }, {}, { stopEarly: true });

export const footerWriterCodec = struct({}, { createdBy: [6, text] });

/** What tells which bytes a scan needs. */
export const footerChunksCodec = struct(
  {
    schema: [2, list(schemaElement)],
    rowGroups: [
      4,
      list(struct({ columns: [1, list(struct({ chunk: [3, locatedChunk] }, {}))], rowCount: [3, i64] }, {})),
    ],
  },
  {},
);

export const pageHeaderCodec = struct(
  { type: [1, i32], rawSize: [2, i32], size: [3, i32] },
  {
    data: [
      5,
      struct(
        { valueCount: [1, i32], encoding: [2, i32], definitionEncoding: [3, i32], repetitionEncoding: [4, i32] },
        {},
      ),
    ],
    dictionary: [7, struct({ valueCount: [1, i32], encoding: [2, i32] }, {})],
  },
);

export type Footer = Decoded<typeof footerCodec>;
export type SchemaElement = Decoded<typeof schemaElement>;
export type RowGroup = Decoded<typeof rowGroup>;
export type LocatedChunk = Decoded<typeof locatedChunk>;
export type Chunk = Decoded<typeof chunkMetadata>;
