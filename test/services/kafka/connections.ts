import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { freePort, LOOPBACK } from '../../../scripts/peers/servers.ts';
import { newTopic } from '../../support/kafka.ts';
import { openLake } from '../../support/lake.ts';

export function connectionTests(kafka) {
  /** Reads the topic through the listener of a protocol, with these client properties. */
  async function read(topic, protocol, properties = {}) {
    const { lake } = await openLake();
    const all = { 'bootstrap.servers': kafka.servers[protocol], 'security.protocol': protocol, ...properties };
    const options = Object.fromEntries(Object.entries(all).map(([key, value]) => [`properties.${key}`, value]));
    return lake.query(`${topic.table('t', 'n INT', options)} SELECT * FROM t`);
  }
  const store = (kind, file, password = kafka.password) => ({
    [`ssl.${kind}.location`]: `${kafka.stores}/${file}`,
    [`ssl.${kind}.password`]: password,
  });
  const login = (mechanism, password = kafka.password, quote = '"') => ({
    'sasl.mechanism': mechanism,
    'sasl.jaas.config': `org.apache.flink.kafka.shaded.org.apache.kafka.common.security.scram.ScramLoginModule required
      username=${quote}lochan${quote} password = ${quote}${password}${quote};`,
  });

  test('TLS takes JKS, PKCS12 and PEM, and SASL takes PLAIN and SCRAM', async () => {
    const topic = await newTopic(kafka);
    await topic.values({ n: 1 });
    const pem = readFileSync(`${kafka.stores}/trust.pem`, 'utf8').replace(/\s+/g, ' ');
    for (const [protocol, properties] of [
      ['SSL', { ...store('truststore', 'trust.jks'), ...store('keystore', 'keys.jks'), 'ssl.keystore.type': 'JKS' }],
      ['SSL', { ...store('truststore', 'trust.p12'), ...store('keystore', 'keys.p12') }],
      ['SASL_PLAINTEXT', login('PLAIN', kafka.password, '\\"')],
      ['SASL_SSL', { ...login('SCRAM-SHA-256', kafka.password, "'"), ...store('truststore', 'trust.pem') }],
      ['SASL_SSL', { ...login('SCRAM-SHA-512'), 'ssl.truststore.certificates': pem }],
      ['SASL_SSL', { ...login('PLAIN'), 'ssl.truststore.location': `${kafka.stores}/trust.jks` }],
    ]) {
      assert.deepEqual(await read(topic, protocol, properties), [{ n: 1 }]);
    }
  });

  test('a connection that fails says what to mend, and shows no secret', async () => {
    const topic = await newTopic(kafka);
    const wrong = 'wr0ng-password';
    const cases = [
      [
        'PLAINTEXT',
        { 'bootstrap.servers': `${LOOPBACK}:${await freePort()}` },
        /cannot reach the Kafka broker.*ECONNREFUSED/,
      ],
      ['PLAINTEXT', { 'bootstrap.servers': kafka.servers.SSL }, /cannot reach.*security.protocol/],
      ['PLAINTEXT', { 'bootstrap.servers': kafka.servers.SASL_PLAINTEXT }, /cannot reach.*security.protocol/],
      ['SSL', { 'bootstrap.servers': kafka.servers.PLAINTEXT }, /security.protocol/],
      ['SSL', {}, /self-signed.*ssl.truststore.location/],
      ['SSL', store('truststore', 'trust.jks'), /ssl.keystore.location/],
      ['SSL', store('truststore', 'trust.p12', wrong), /'properties.ssl.truststore.password' is not its password/],
      ['SASL_PLAINTEXT', login('PLAIN', wrong), /refused the login.*user name and password/],
      ['SASL_PLAINTEXT', login('SCRAM-SHA-512', wrong), /refused the login.*user name and password/],
      ['SASL_PLAINTEXT', { ...login('PLAIN'), 'bootstrap.servers': kafka.servers.PLAINTEXT }, /takes no login/],
      ['SASL_PLAINTEXT', login('GSSAPI'), /the SASL mechanism 'GSSAPI' is not supported/],
    ];
    await Promise.all(
      cases.map(([protocol, properties, expected]) =>
        assert.rejects(read(topic, protocol, properties), ({ message }) => {
          assert.match(message, expected);
          return !message.includes(wrong) && !message.includes(kafka.password);
        }),
      ),
    );
  });
}
