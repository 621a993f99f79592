import type { Environment } from '../../../types/environment.ts';
import type { Options } from '../../../types/options.ts';
import type { CaptureSource } from '../../capture.ts';
import type { ConnectorContext } from '../../connector.ts';
import { topicChoice, topicOptions } from '../options.ts';
import { RECORD_FACTS } from '../read/record-facts.ts';
import { type CaptureSettings, captureSettings } from './settings.ts';

/** Kafka as a pipeline's source. */
export function kafkaCapture(options: Options, { environment }: Pick<ConnectorContext, 'environment'>): CaptureSource {
  const owner = 'the Kafka source';
  const settings = captureSettings(options, owner, 'debezium-json', topicOptions);
  return captureTopics({ ...settings, topics: topicChoice(options, owner) }, environment);
}

export function captureTopics(settings: CaptureSettings, environment: Environment): CaptureSource {
  return {
    metadata: [...RECORD_FACTS].map(([name, { type }]) => ({ name, type })),
    insertsOnly: settings.dialect.format.images === undefined,
    // The client takes long to load.
    open: async (request) => (await import('./reader.ts')).openCapture(settings, environment, request),
  };
}
