import type { OptionSection } from '../../types/options.ts';
import type { Connector } from '../connector.ts';
import { JSON_FORMATS } from '../json/formats.ts';
import { csvOptions } from './csv-format.ts';
import { filesystemOptions } from './options.ts';
import { parquetFormatOptions } from './parquet-format.ts';
import { filesystemSink } from './sink.ts';
import { filesystemSource } from './source.ts';

export const filesystem: Connector = {
  reference: [
    ['filesystem', filesystemOptions],
    ['Format csv', csvOptions],
    ...JSON_FORMATS.map(({ name, options }): OptionSection => [`Format ${name}`, options]),
    ['Format parquet', parquetFormatOptions],
  ],
  source: filesystemSource,
  sink: filesystemSink,
};
