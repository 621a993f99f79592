import { column } from '../../../engine/relation.ts';
import type { Work } from '../../../engine/work.ts';
import { machineTimeZone } from '../../../types/time-zone.ts';
import { writeColumns } from '../../columns/write.ts';
import { compressionOptions } from '../../compression.ts';
import type { WriteRequest, WrittenFile } from '../../file-format.ts';
import { compressor } from '../chunks.ts';
import { holdsInstants, orcCompression, orcOptions } from '../options.ts';
import { OrcEncoder, type OrcSettings } from './encoder.ts';

/** Java's own limit. */
const LEAST_GROUP_ROWS = 1000;

export function writeOrc(work: Work, request: WriteRequest): Promise<WrittenFile[]> {
  const settings = settingsOf(request);
  const sql = withoutPadding(request);
  return writeColumns(work, { ...request, sql }, (output) => new OrcEncoder(output, request.fields, settings));
}

function settingsOf({ options, fields }: WriteRequest): OrcSettings {
  const asked = orcCompression(options);
  // LZ4 is its nearest kin, and each file names its own compression.
  const compression = asked === 'lzo' ? 'lz4' : asked;
  const zstdLevel = orcOptions.orcZstdLevel.read(options) ?? compressionOptions.zstdLevel.read(options);
  const groupRows = orcOptions.groupRows.read(options);
  const shifts = holdsInstants(fields) && orcOptions.legacyInstants.read(options);
  return {
    compression,
    compress: compression === 'none' ? undefined : compressor(compression, zstdLevel),
    stripeSize: orcOptions.stripeSize.read(options),
    groupRows: groupRows && Math.max(LEAST_GROUP_ROWS, groupRows),
    instantZone: shifts ? machineTimeZone() : 'UTC',
  };
}

/** Every reader drops the trailing spaces of a CHAR, so statistics and key ranges must be those of what is left. */
function withoutPadding({ sql, fields }: WriteRequest): string {
  const trimmed = fields.flatMap(({ type }, i) =>
    type.kind === 'CHAR' ? `rtrim(${column(i)}, ' ') AS ${column(i)}` : [],
  );
  return trimmed.length === 0 ? sql : `SELECT * REPLACE (${trimmed.join(', ')}) FROM (${sql})`;
}
