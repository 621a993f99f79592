// Version 2.0 of Lance's file format. A file has the buffers of its pages, one message for the schema and one for each
// column, two tables that say where those messages lie, and a footer.
import { WireType } from '@bufbuild/protobuf/wire';
import { bool, type Codec, type Decoded, message, repeated, text, unsigned } from '../protobuf.ts';

export const MAGIC = Buffer.from('LANC');
/** The offsets of the first column's message and of both tables, their lengths, the version and `MAGIC`. */
export const FOOTER_SIZE = 40;
export const Footer = {
  columnTable: 8,
  bufferTable: 16,
  bufferCount: 24,
  columnCount: 28,
  major: 32,
  minor: 34,
} as const;
/** An offset and a length. */
export const TABLE_ENTRY_SIZE = 16;
/** Version 2.0 is written as 0.3, for the sake of its first readers. */
export const WRITTEN_VERSION = { major: 0, minor: 3 } as const;
export const NO_PARENT = -1;

const int32: Codec<number> = {
  wire: WireType.Varint,
  read: (reader) => reader.int32(),
  write: (writer, value) => writer.int32(value),
};

const nothing = message({});

const field = message({
  name: [2, text],
  id: [3, int32],
  parentId: [4, int32],
  logicalType: [5, text],
  nullable: [6, bool],
});

/** Fields come depth first. In version 2.0 each has a column, in the same order. */
export const fileDescriptor = message({
  schema: [1, message({ fields: [1, repeated(field)] })],
  rowCount: [2, unsigned],
});

const dataFile = message({
  path: [1, text],
  fieldIds: [2, repeated(int32)],
  columns: [3, repeated(int32)],
  major: [4, unsigned],
  minor: [5, unsigned],
  size: [6, unsigned],
});

/** Not a part of a file: it lists the files of a data set. */
export const datasetManifest = message({
  fields: [1, repeated(field)],
  fragments: [2, repeated(message({ files: [2, repeated(dataFile)], rowCount: [4, unsigned] }))],
  version: [3, unsigned],
  format: [15, message({ name: [1, text], version: [2, text] })],
});

/** Values of one width, with room for NULLs, in one of the page's buffers. */
const flat = message({
  bits: [1, unsigned],
  buffer: [2, message({ index: [1, unsigned], scope: [2, unsigned] })],
  compression: [3, message({ scheme: [1, text] })],
});

const bare = message({ flat: [1, flat] });

const FIXED = {
  flat: [1, flat],
  nullable: [
    2,
    message({
      noNulls: [1, message({ values: [1, bare] })],
      someNulls: [2, message({ validity: [1, bare], values: [2, bare] })],
      allNulls: [3, nothing],
    }),
  ],
} as const;
const fixed = message(FIXED);

/** Each value has the offset of its end, plus `nullAdjustment` if it is NULL. So has each list. */
const binary = message({ ends: [1, fixed], bytes: [2, fixed], nullAdjustment: [3, unsigned] });

/** Those of Lance's encodings that its writers of version 2.0 choose for Paimon's types. */
const arrayEncoding = message({
  ...FIXED,
  list: [4, message({ ends: [1, fixed], nullAdjustment: [2, unsigned], itemCount: [3, unsigned] })],
  struct: [5, nothing],
  binary: [6, binary],
  /** The index 0 is NULL, and 1 the first item. */
  dictionary: [7, message({ indexes: [1, fixed], items: [2, message({ binary: [6, binary] })], count: [3, unsigned] })],
});

/** An encoding lies in place, wrapped in protobuf's `Any`. */
const wrapping = <T>(codec: Codec<T>): Codec<{ readonly direct?: { readonly any?: Any<T> | undefined } | undefined }> =>
  message({ direct: [2, message({ any: [1, message({ url: [1, text], value: [2, codec] })] })] }) as never;

interface Any<T> {
  readonly url?: string | undefined;
  readonly value?: T | undefined;
}

export const wrap = <T>(name: string, value: T): { direct: { any: Any<T> } } => ({
  direct: { any: { url: `/lance.encodings.${name}`, value } },
});

const page = message({
  bufferOffsets: [1, repeated(unsigned)],
  bufferSizes: [2, repeated(unsigned)],
  length: [3, unsigned],
  encoding: [4, wrapping(arrayEncoding)],
  /** Orders the reads of all columns' pages: the first row of the file that this one has a part of. */
  priority: [5, unsigned],
});

export const columnMetadata = message({
  encoding: [1, wrapping(message({ values: [1, nothing] }))],
  pages: [2, repeated(page)],
});

export type StoredField = Decoded<typeof field>;
export type Flat = Decoded<typeof flat>;
export type FixedEncoding = Decoded<typeof fixed>;
export type BinaryEncoding = Decoded<typeof binary>;
export type ArrayEncoding = Decoded<typeof arrayEncoding>;
export type PageMetadata = Decoded<typeof page>;
