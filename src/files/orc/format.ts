import { decodedFormat } from '../columns/column-format.ts';
import { orcCompression, orcOptions } from './options.ts';

export const orcFormat = decodedFormat({
  name: 'orc',
  options: orcOptions,
  checkOptions: (options) => void orcCompression(options),
  boundsFloats: async (...args) => (await import('./read/statistics.ts')).boundsFloats(...args),
  decoder: async () => (await import('./read/decoder.ts')).orcDecoder,
  write: async (...args) => (await import('./write/write.ts')).writeOrc(...args),
});
