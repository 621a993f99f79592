import type { Connector } from '../connector.ts';
import { filesystemSink } from './sink.ts';
import { filesystemSource } from './source.ts';

export const filesystem: Connector = { source: filesystemSource, sink: filesystemSink };
