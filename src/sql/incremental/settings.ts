import { option, optionTypes } from '../../types/options.ts';

export const streamSettings = {
  stateTtl: option(optionTypes.duration, {
    key: 'table.exec.state.ttl',
    default: '0 ms',
    description: 'How long a streaming query remembers a key or a row that does not change; 0 is for ever.',
  }),
  idleTimeout: option(optionTypes.duration, {
    key: 'table.exec.source.idle-timeout',
    default: '0 ms',
    description:
      'How long a source or a Kafka partition may be silent and still hold the watermark back; 0 is for ever.',
  }),
  materialise: option(optionTypes.choice('AUTO', 'NONE', 'FORCE'), {
    key: 'table.exec.sink.upsert-materialize',
    default: 'AUTO',
    description:
      "Whether a job remembers the rows that share a sink's key. AUTO does if the query does not rule them out.",
  }),
  duplicates: option(optionTypes.boolean, {
    key: 'table.exec.source.cdc-events-duplicate',
    default: 'false',
    description: "A source's changes may repeat, so a streaming query works out the true ones by its primary key.",
  }),
};
