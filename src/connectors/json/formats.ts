import { canalJson } from './canal.ts';
import { debeziumJson } from './debezium.ts';
import type { JsonFormat } from './format.ts';
import { plainJson } from './plain.ts';

export const JSON_FORMATS: readonly JsonFormat[] = [plainJson, debeziumJson, canalJson];
