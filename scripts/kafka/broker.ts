// A throw-away Kafka broker on free loopback ports, and Kafka's Java clients to talk to it.
import { spawn } from 'node:child_process';
import { cpSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { cachePath } from '../peers/cache.ts';
import { missingPrograms } from '../peers/programs.ts';
import { freePort, LOOPBACK, makeOnce, supervise } from '../peers/servers.ts';
import { projectPath } from '../project.ts';

const PROTOCOLS = ['PLAINTEXT', 'SSL', 'SASL_PLAINTEXT', 'SASL_SSL'] as const;

export interface KafkaBroker {
  /** By security protocol. `SSL` asks for a client certificate. */
  readonly servers: Readonly<Record<(typeof PROTOCOLS)[number], string>>;
  /** Of the user `lochan`, and of the key stores. */
  readonly password: string;
  /** It holds `trust.jks`, `trust.p12`, `trust.pem`, `keys.jks` and `keys.p12`. */
  readonly stores: string;
  /** A request to peers/kafka/Client.java. */
  java<Result>(action: string, request?: object): Promise<Result>;
  restart(): Promise<void>;
  stop(): Promise<void>;
}

const PASSWORD = 'kafka-s3cret';
const JAVA_FLAGS = ['-XX:TieredStopAtLevel=1', '-XX:+UseSerialGC', '-Xmx512m', '-Djava.net.preferIPv4Stack=true'];

export const missingForKafka = (): string[] => missingPrograms('java', 'javac', 'keytool', 'mvn', 'flock');

async function install(): Promise<string> {
  const recipe = ['install', 'pom.xml', 'Client.java'].map((name) => readFileSync(projectPath('peers/kafka', name)));
  const home = cachePath('kafka', recipe.join() + PASSWORD);
  await makeOnce(home, [projectPath('peers/kafka/install'), home, PASSWORD]);
  return home;
}

function settingsOf(home: string, folder: string, addresses: Record<string, string>): string {
  const logins = ['sasl_plaintext', 'sasl_ssl'].map((listener) => {
    const module = (mechanism: string): string =>
      `listener.name.${listener}.${mechanism}.sasl.jaas.config=org.apache.kafka.common.security`;
    return `${module('plain')}.plain.PlainLoginModule required user_lochan="${PASSWORD}";
      ${module('scram-sha-256')}.scram.ScramLoginModule required;
      ${module('scram-sha-512')}.scram.ScramLoginModule required;`;
  });
  return `process.roles=broker,controller
    node.id=1
    log.dirs=${folder}/data
    controller.quorum.voters=1@${addresses.CONTROLLER}
    controller.listener.names=CONTROLLER
    listeners=${Object.entries(addresses).map(([name, address]) => `${name}://${address}`)}
    listener.security.protocol.map=CONTROLLER:PLAINTEXT,${PROTOCOLS.map((name) => `${name}:${name}`)}
    offsets.topic.replication.factor=1
    offsets.topic.num.partitions=1
    transaction.state.log.replication.factor=1
    transaction.state.log.num.partitions=1
    transaction.state.log.min.isr=1
    num.network.threads=1
    log.cleaner.enable=false
    log.retention.ms=-1
    broker.heartbeat.interval.ms=300
    ssl.keystore.location=${home}/keys.jks
    ssl.keystore.password=${PASSWORD}
    ssl.truststore.location=${home}/trust.jks
    ssl.truststore.password=${PASSWORD}
    ssl.client.auth=required
    sasl.enabled.mechanisms=PLAIN,SCRAM-SHA-256,SCRAM-SHA-512
    ${logins.join('\n')}`;
}

export async function startKafka(): Promise<KafkaBroker> {
  const home = await install();
  const folder = mkdtempSync(join(tmpdir(), 'lochan-kafka-'));
  cpSync(join(home, 'data'), join(folder, 'data'), { recursive: true });
  const names = [...PROTOCOLS, 'CONTROLLER'];
  const ports = await Promise.all(names.map(freePort));
  const servers = Object.fromEntries(names.map((name, i) => [name, `${LOOPBACK}:${ports[i]}`]));
  const [settings, log] = [join(folder, 'server.properties'), join(folder, 'server.log')];
  writeFileSync(settings, settingsOf(home, folder, servers));

  const flags = [...JAVA_FLAGS, '-cp', `${home}/lib/*:${home}/classes`];
  const logging = [`-Dorg.slf4j.simpleLogger.logFile=${log}`, '-Dorg.slf4j.simpleLogger.defaultLogLevel=warn'];
  const broker = supervise(folder, ['java', ...flags, ...logging, 'kafka.Kafka', settings]);
  const client = spawn('java', [...flags, 'Client', servers.PLAINTEXT!], { stdio: ['pipe', 'pipe', 'ignore'] });
  const answers = createInterface(client.stdout)[Symbol.asyncIterator]();
  const java = async <Result>(action: string, request = {}): Promise<Result> => {
    client.stdin.write(`${JSON.stringify({ do: action, ...request })}\n`);
    const { result, error } = JSON.parse((await answers.next()).value);
    if (error) throw new Error(`${error}\nThe broker's log:\n${readFileSync(log, 'utf8').slice(-4000)}`);
    return result;
  };
  const stop = (): Promise<void> => {
    client.stdin.end();
    return broker.stop();
  };
  await java('ping').catch(async (error: unknown) => {
    await stop();
    throw error;
  });
  const restart = (): Promise<void> => broker.restart().then(() => java('ping'));
  return { servers: servers as KafkaBroker['servers'], password: PASSWORD, stores: home, java, restart, stop };
}
