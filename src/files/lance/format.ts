import { invalid } from '../../types/errors.ts';
import type { FileFormat } from '../file-format.ts';

export const lanceFormat: FileFormat = {
  name: 'lance',
  cannotHold: ({ kind }) => (kind === 'MAP' || kind === 'MULTISET' ? 'it has no maps' : undefined),
  checkOptions(_, fields) {
    const dotted = fields.find(({ name }) => name.includes('.'));
    if (dotted)
      throw invalid(`Lance takes the dot in the column name '${dotted.name}' for a path; choose another name`);
  },
  read: async (...args) => (await import('./read.ts')).readLance(...args),
  write: async (...args) => (await import('./write.ts')).writeLance(...args),
};
