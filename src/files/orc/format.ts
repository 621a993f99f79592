import type { FileFormat } from '../file-format.ts';
import { orcCompression } from './options.ts';

export const orcFormat: FileFormat = {
  name: 'orc',
  checkOptions: (options) => void orcCompression(options),
  boundsFloats: async (...args) => (await import('./read/statistics.ts')).boundsFloats(...args),
  read: async (...args) =>
    (await import('../columns/read.ts')).readColumns((await import('./read/decoder.ts')).orcDecoder, ...args),
  write: async (...args) => (await import('./write/write.ts')).writeOrc(...args),
};
