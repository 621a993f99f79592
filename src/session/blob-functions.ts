// The functions on blob descriptors, which Paimon keeps in each catalog's database `sys`.
import pLimit from 'p-limit';
import { absolutePath } from '../catalog/location.ts';
import { decodeDescriptor, encodeDescriptor, TO_END } from '../files/blob/descriptor.ts';
import { awaitedCall } from '../sql/functions/awaited.ts';
import { converted, type Documented, only, parameterTypes, TEXT } from '../sql/functions/definition.ts';
import type { UserFunction } from '../sql/functions/user-function.ts';
import { copiesOf } from '../storage/file-store.ts';
import { remoteLocation } from '../storage/locations.ts';
import { presignerOf, requireValidity } from '../table/blob/presign.ts';
import { isBinary, types } from '../types/data-type.ts';
import { invalid, LochanError } from '../types/errors.ts';
import { resolvePaimon } from './resolve.ts';
import type { FullName, Session } from './session.ts';

const URLS_AT_ONCE = 16;

interface BlobFunction extends Documented {
  define(session: Session, name: FullName, syntax: string): UserFunction;
}

export const BLOB_FUNCTIONS: readonly BlobFunction[] = [
  {
    syntax: "sys.descriptor_to_presigned_url('database.table', descriptor, interval)",
    description:
      "A [URL](../store/blobs.md#presigned-urls) that gives one of that table's blobs to anyone, for that long.",
    define: (session, name, syntax) => presigning(session, name, syntax, false),
  },
  {
    syntax: "sys.try_descriptor_to_presigned_url('database.table', descriptor, interval)",
    description: 'The same, but NULL for a row that fails.',
    define: (session, name, syntax) => presigning(session, name, syntax, true),
  },
  {
    syntax: 'sys.path_to_descriptor(path)',
    description: 'The [descriptor](../store/blobs.md#descriptors) of a whole file.',
    define: (_, { name }) => ({
      name,
      parameters: [types.string],
      returns: types.bytes,
      evaluate: (path: string | null) =>
        path && encodeDescriptor({ location: remoteLocation(path) ?? absolutePath(path), offset: 0, length: TO_END }),
    }),
  },
  {
    syntax: 'sys.descriptor_to_string(descriptor)',
    description: 'The file, offset and length that a descriptor names.',
    define: (_, { name }) => ({
      name,
      parameters: [types.bytes],
      returns: types.string,
      evaluate(value: Uint8Array | null) {
        const blob = value && decodeDescriptor(value);
        return (
          blob && `BlobDescriptor{version=2, uri='${blob.location}', offset=${blob.offset}, length=${blob.length}}`
        );
      },
    }),
  },
];

/** `name` is in lower case. */
export function blobFunction(session: Session, name: FullName): UserFunction | undefined {
  const entry = BLOB_FUNCTIONS.find(({ syntax }) => syntax.startsWith(`${name.database}.${name.name}(`));
  return entry?.define(session, name, entry.syntax);
}

function presigning(session: Session, own: FullName, syntax: string, isLenient: boolean): UserFunction {
  const { name } = own;
  const parameters = [types.string, types.bytes, types.intervalMillis];
  const takes = [
    TEXT,
    converted(isBinary, types.bytes),
    only(({ kind }) => kind === 'INTERVAL_MILLIS' || kind === 'NULL'),
  ];
  const definition = { name, parameters, returns: types.string };
  return {
    ...definition,
    volatile: true,
    resolve(args, context) {
      parameterTypes({ name, syntax, args, context }, { takes });
      const tableName = sourceTable(own, args[0]!.constant);
      if (typeof args[2]!.constant === 'bigint' && !isLenient) requireValidity(Number(args[2]!.constant));
      const open = async (): Promise<
        (table: string, descriptor: Uint8Array, validity: bigint) => Promise<string | null>
      > => {
        const { table } = await resolvePaimon(session, tableName, 'have blobs');
        if (copiesOf(table.context.store)) session.access.requireWritable('make the copy of a blob that its URL needs');
        const presign = presignerOf(table, session.blobLinks);
        const limit = pLimit(URLS_AT_ONCE);
        return (_, descriptor, validity) =>
          limit(presign, descriptor, Number(validity)).catch((error) => {
            if (isLenient && error instanceof LochanError) return null;
            throw error;
          });
      };
      return awaitedCall({ ...definition, open }, args, context);
    },
  };
}

function sourceTable({ catalog, name }: FullName, constant: unknown): FullName {
  const parts = typeof constant === 'string' ? constant.split('.') : [];
  if ((parts.length === 2 || (parts.length === 3 && parts[0] === catalog)) && !parts.includes(''))
    return { catalog, database: parts.at(-2)!, name: parts.at(-1)! };
  throw invalid(
    `${name} first takes the descriptor's table as a literal: 'database.table' or '${catalog}.database.table'`,
  );
}
