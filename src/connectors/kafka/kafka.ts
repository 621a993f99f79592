import type { Connector } from '../connector.ts';
import { kafkaSource } from './read/source.ts';
import { kafkaSink } from './write/sink.ts';

/** Both `kafka` and `upsert-kafka`. */
export const kafka: Connector = { source: kafkaSource, sink: kafkaSink };
