import { describe } from 'node:test';
import { needsKafka, sharedKafka } from '../support/kafka.ts';
import { captureTests } from './kafka/capture.ts';
import { connectionTests } from './kafka/connections.ts';
import { jobTests } from './kafka/jobs.ts';
import { nameTests } from './kafka/names.ts';
import { readTests } from './kafka/reads.ts';
import { storedKafkaTests } from './kafka/stored.ts';
import { writeTests } from './kafka/writes.ts';

describe('Kafka', needsKafka, () => {
  const kafka = sharedKafka();
  for (const tests of [readTests, writeTests, jobTests, captureTests, nameTests, storedKafkaTests, connectionTests])
    tests(kafka);
});
