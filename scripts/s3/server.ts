// A throw-away SeaweedFS that speaks S3 on a free loopback port.
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { exchange } from '../../src/storage/remote/http/exchange.ts';
import { DEFAULT_NETWORK } from '../../src/storage/remote/http/service.ts';
import { signForAws } from '../../src/storage/remote/s3/signature.ts';
import type { Options } from '../../src/types/options.ts';
import { cachePath } from '../peers/cache.ts';
import { missingPrograms } from '../peers/programs.ts';
import { freePort, LOOPBACK, makeOnce, supervise } from '../peers/servers.ts';

export interface S3Server extends AsyncDisposable {
  /** As in `http://127.0.0.1:1234`. */
  readonly endpoint: string;
  /** It exists, and starts empty. */
  readonly bucket: string;
  /** Those of a catalog on this server. */
  readonly options: Options;
  /** Also removes the data. Both happen by themselves when this process ends, however it does. */
  stop(): Promise<void>;
}

export const S3_KEYS = { keyId: 'LOCHANTESTKEY', secret: 's3-s3cret/with+signs' };
/** They may list and read, but not write. */
export const S3_READER_KEYS = { keyId: 'LOCHANREADERKEY', secret: 'reader-s3cret' };

const PACKAGE = 'seaweedfs=4.18';
/** By default a bucket starts with seven volumes, which a new server is slow to make. */
const LAUNCH = 'cd "$0" && WEED_MASTER_VOLUME_GROWTH_COPY_1=1 exec "$@" 2>weed.log';
const PARTS = ['s3', 'master', 'volume', 'filer'];
const BUCKET = 'lake';
const START_LIMIT_MILLIS = 180_000;

export const missingForS3 = (): string[] => missingPrograms('flock', 'micromamba');

export function s3OptionsAt(endpoint: string, { keyId, secret } = S3_KEYS): Options {
  return {
    's3.endpoint': endpoint,
    's3.region': 'us-east-1',
    's3.path.style.access': 'true',
    's3.access-key': keyId,
    's3.secret-key': secret,
  };
}

export async function startS3(): Promise<S3Server> {
  const prefix = cachePath('seaweedfs', PACKAGE);
  await makeOnce(prefix, ['micromamba', 'create', '-q', '-y', '-p', prefix, '-c', 'conda-forge', PACKAGE]);
  const folder = mkdtempSync(join(tmpdir(), 'lochan-s3-'));
  mkdirSync(join(folder, 'data'));
  const identity = (name: string, { keyId, secret }: typeof S3_KEYS, actions: string[]): object => ({
    name,
    credentials: [{ accessKey: keyId, secretKey: secret }],
    actions,
  });
  const identities = [identity('writer', S3_KEYS, ['Admin']), identity('reader', S3_READER_KEYS, ['Read', 'List'])];
  writeFileSync(join(folder, 's3.json'), JSON.stringify({ identities }));

  const flags = PARTS.flatMap((part) => [`-${part}.port`, `-${part}.port.grpc`]);
  const ports = await Promise.all(flags.map(freePort));
  const log = join(folder, 'weed.log');
  const command = [
    ...['bash', '-c', LAUNCH, folder, join(prefix, 'bin/weed'), '-logtostderr', 'server'],
    ...['-s3', '-s3.config=s3.json', '-s3.port.iceberg=0', '-dir=data', `-ip=${LOOPBACK}`, `-ip.bind=${LOOPBACK}`],
    ...['-master.telemetry=false', '-master.peers=none', '-master.volumeSizeLimitMB=1024', '-volume.max=100'],
    ...['-volume.minFreeSpace=0', `-filer.localSocket=${folder}/filer.sock`, `-s3.localSocket=${folder}/s3.sock`],
    ...flags.map((flag, i) => `${flag}=${ports[i]}`),
  ];
  const supervised = supervise(folder, command);
  const stop = async (): Promise<void> => {
    await supervised.stop();
    // No flag moves these sockets.
    for (const [i, part] of PARTS.entries())
      rmSync(`/tmp/seaweedfs-${part}-grpc-${ports[2 * i + 1]}.sock`, { force: true });
  };
  const endpoint = `http://${LOOPBACK}:${ports[0]}`;

  // Once the first object has made a volume, the master holds writes back until it has run for 15 s.
  const steps = [
    ['PUT', ''],
    ['PUT', '/ready'],
    ['PUT', '/ready'],
    ['DELETE', '/ready'],
  ] as const;
  const deadline = Date.now() + START_LIMIT_MILLIS;
  for (const [method, key] of steps) {
    while (!(await succeeds(new URL(endpoint), method, key))) {
      const written = readFileSync(log, { encoding: 'utf8', flag: 'a+' });
      if (Date.now() > deadline || /^F\d{4} /m.test(written)) {
        await stop();
        throw new Error(`SeaweedFS did not start:\n${written.slice(-4000)}`);
      }
      await setTimeout(200);
    }
  }
  return { endpoint, bucket: BUCKET, options: s3OptionsAt(endpoint), stop, [Symbol.asyncDispose]: stop };
}

function succeeds(origin: URL, method: 'PUT' | 'DELETE', key: string): Promise<boolean> {
  const [path, body] = [`/${BUCKET}${key}`, Buffer.from(method === 'PUT' ? key : '')];
  const unsigned = { method, host: origin.host, path, query: {}, headers: {}, body, region: 'us-east-1' };
  const headers = signForAws({ ...unsigned, time: Date.now() }, S3_KEYS, 's3');
  return exchange({ origin, method, target: path, headers, body }, DEFAULT_NETWORK).then(
    ({ status }) => status < 300 || status === 409,
    () => false,
  );
}
