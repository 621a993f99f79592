import type { OptionSection } from '../../types/options.ts';
import type { Connector } from '../connector.ts';
import { clientOptions } from './client/properties.ts';
import { rawOptions } from './formats.ts';
import { messageOptions, scanOptions, sinkOptions, topicOptions } from './options.ts';
import { kafkaSource } from './read/source.ts';
import { kafkaSink } from './write/sink.ts';

/** Both `kafka` and `upsert-kafka`. */
export const kafka: Connector = {
  reference: [
    ...[topicOptions, messageOptions, scanOptions, sinkOptions].map(
      (group): OptionSection => ['kafka and upsert-kafka', group],
    ),
    ['Kafka client', clientOptions],
    ['Format raw', rawOptions],
  ],
  source: kafkaSource,
  sink: kafkaSink,
};
