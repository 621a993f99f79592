// A form for each kind of catalog, made from the declarations of its options.

import { dlfOptions } from '../../catalog/dlf/options.ts';
import { catalogOptions } from '../../catalog/options.ts';
import { dlfAuthOptions, restOptions } from '../../catalog/rest/options.ts';
import { kafkaCaptureOptions } from '../../connectors/kafka/capture/settings.ts';
import { clientOptions } from '../../connectors/kafka/client/properties.ts';
import { connectionOptions } from '../../connectors/mysql/wire/settings.ts';
import { hdfsOptions } from '../../storage/remote/hdfs/options.ts';
import { ossOptions } from '../../storage/remote/oss/options.ts';
import { s3Options } from '../../storage/remote/s3/options.ts';
import type { Option, Options } from '../../types/options.ts';
import { isSecretOption } from '../../types/secrecy.ts';
import type { CatalogField, CatalogForm } from './types.ts';

const { type, metastore, warehouse } = catalogOptions;

function optional(option: Option<unknown>, example?: string): CatalogField {
  const { key, description } = option;
  const placeholder = example ?? (option.default || undefined);
  return { key, description, required: false, secret: isSecretOption(key), placeholder, choices: option.type.choices };
}

const required = (option: Option<unknown>, example?: string): CatalogField => ({
  ...optional(option, example),
  required: true,
});
const paimon = (kind: string): Options => ({ [type.key]: 'paimon', [metastore.key]: kind });
const served = (example: string): CatalogField => ({
  ...required(warehouse, example),
  description: "The catalog's name on that server.",
});

const OSS_FIELDS = [ossOptions.endpoint, ossOptions.keyId, ossOptions.secret].map((each) => optional(each));

export const CATALOG_FORMS: readonly CatalogForm[] = [
  {
    id: 'filesystem',
    title: 'Paimon on local disk',
    fixed: paimon('filesystem'),
    fields: [required(warehouse, '/data/lake')],
  },
  {
    id: 's3',
    title: 'Paimon on S3',
    fixed: paimon('filesystem'),
    fields: [
      required(warehouse, 's3://bucket/lake'),
      ...[s3Options.endpoint, s3Options.region, s3Options.keyId, s3Options.secret, s3Options.pathStyle].map((each) =>
        optional(each),
      ),
    ],
  },
  {
    id: 'oss',
    title: 'Paimon on OSS or OSS-HDFS',
    fixed: paimon('filesystem'),
    fields: [required(warehouse, 'oss://bucket/lake'), ...OSS_FIELDS],
  },
  {
    id: 'hdfs',
    title: 'Paimon on HDFS',
    fixed: paimon('filesystem'),
    fields: [
      required(warehouse, 'hdfs://namenode:8020/lake'),
      ...[hdfsOptions.httpAddress, hdfsOptions.user, hdfsOptions.delegationToken].map((each) => optional(each)),
    ],
  },
  {
    id: 'rest',
    title: 'Paimon REST catalog',
    fixed: { ...paimon('rest'), [restOptions.tokenProvider.key]: 'bear' },
    fields: [required(restOptions.uri, 'https://catalog.example.com'), served('lake'), required(restOptions.token)],
  },
  {
    id: 'dlf',
    title: 'Alibaba Cloud DLF',
    fixed: { ...paimon('rest'), [restOptions.tokenProvider.key]: 'dlf' },
    fields: [
      required(restOptions.uri, 'https://cn-hangzhou-vpc.dlf.aliyuncs.com'),
      served('my_catalog'),
      required(dlfAuthOptions.keyId),
      required(dlfAuthOptions.secret),
      optional(dlfAuthOptions.region),
    ],
  },
  {
    id: 'dlf-legacy',
    title: 'Alibaba Cloud DLF-Legacy',
    fixed: paimon('dlf'),
    fields: [
      required(warehouse, 'oss://bucket/lake'),
      required(dlfOptions.region, 'cn-hangzhou'),
      ...[dlfOptions.endpoint, dlfOptions.catalogId, dlfOptions.keyId, dlfOptions.secret].map((each) => optional(each)),
      ...OSS_FIELDS,
    ],
  },
  {
    id: 'mysql',
    title: 'MySQL',
    fixed: { [type.key]: 'mysql' },
    fields: [
      required(connectionOptions.host),
      optional(connectionOptions.port),
      required(connectionOptions.user),
      optional(connectionOptions.password),
      optional(connectionOptions.tlsMode),
    ],
  },
  {
    id: 'kafka',
    title: 'Kafka',
    fixed: { [type.key]: 'kafka' },
    fields: [
      required(clientOptions.servers, 'broker:9092'),
      ...[kafkaCaptureOptions.format, clientOptions.protocol, clientOptions.mechanism, clientOptions.jaas].map((each) =>
        optional(each),
      ),
    ],
  },
];
