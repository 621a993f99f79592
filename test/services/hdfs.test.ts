import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { describe, it } from 'node:test';
import { freePort, LOOPBACK } from '../../scripts/peers/servers.ts';
import { withOptions } from '../../scripts/statements.ts';
import { readRange } from '../../src/storage/remote/client.ts';
import { openClient } from '../../src/storage/remote/clients.ts';
import { scratchFolder } from '../support/folders.ts';
import { needsHdfs, sharedHdfs } from '../support/hdfs.ts';
import { runOnJava } from '../support/java.ts';
import { assertScript, openLake } from '../support/lake.ts';
import { localFile, namesIn, remoteContract, text } from '../support/remote-contract.ts';
import { hastyEnvironment, standIn } from '../support/stand-in.ts';

const thrown = (exception: string) => ({ status: 403, body: JSON.stringify({ RemoteException: { exception } }) });
const hostOf = (endpoint: string) => new URL(endpoint).host;

function siteFile(properties) {
  const entries = Object.entries(properties).map(
    ([name, value]) => `<property><name>${name}</name><value>${value}</value></property>`,
  );
  return `<?xml version="1.0"?><?xml-stylesheet href="configuration.xsl"?><configuration>${entries.join('\n')}</configuration>`;
}

describe('HDFS', needsHdfs, () => {
  const hdfs = sharedHdfs();
  const clientOf = (location, options) => openClient(location, async () => options, hastyEnvironment());
  async function open(more = {}) {
    const root = hdfs.freshFolder();
    return { root, client: await clientOf(root, { ...hdfs.options, ...more }) };
  }

  remoteContract(open);

  it('crosses blocks and pages', async () => {
    const { client, root } = await open();
    const bytes = randomBytes(3_500_000);
    await client.write(`${root}/big`, localFile(bytes));
    assert.ok(
      (await readRange(client, `${root}/big`, { offset: 1_000_000, length: 2_200_000 }))!.equals(
        bytes.subarray(1_000_000, 3_200_000),
      ),
    );
    const names = Array.from({ length: 45 }, (_, i) => `p=${i} +%&é/`);
    await Promise.all(names.map((name) => client.makeFolder(`${root}/many/${name}`)));
    assert.deepEqual(await namesIn(client, `${root}/many`), names.toSorted());
    assert.deepEqual(await client.list(`${root}/big`), []);
  });

  it('renames a folder only to a path that is free', async () => {
    const { client, root } = await open();
    await Promise.all([client.write(`${root}/a/f`, text('x')), client.makeFolder(`${root}/taken`)]);
    await assert.rejects(client.moves.rename(`${root}/a`, `${root}/taken`), { kind: 'conflict' });
    await client.moves.rename(`${root}/a`, `${root}/new/b`);
    await assert.rejects(client.moves.rename(`${root}/a`, `${root}/c`), /does not exist/);
    assert.equal(String(await client.read(`${root}/new/b/f`)), 'x');
  });

  it('knows its own rename after a lost reply', async () => {
    let losesNext = false;
    const front = await standIn(async ({ method, path, query }) => {
      const reply = await fetch(`http://${hdfs.httpAddress}${path}?${new URLSearchParams(query)}`, {
        method,
        redirect: 'manual',
      });
      const passed = {
        status: reply.status,
        headers: { location: reply.headers.get('location') ?? '' },
        body: await reply.text(),
      };
      if (query.op !== 'RENAME' || !losesNext) return passed;
      losesNext = false;
      return 'cut';
    });
    const { client, root } = await open({ 'dfs.namenode.http-address': hostOf(front.endpoint) });
    const losing = (operation) => {
      losesNext = true;
      return operation();
    };
    assert.equal(await losing(() => client.createIfAbsent(`${root}/f`, text('1'))), 'created');
    assert.equal(await losing(() => client.createIfAbsent(`${root}/f`, text('1'))), 'unknown');
    await losing(() => client.replace(`${root}/f`, text('2')));
    await losing(() => client.moves.rename(`${root}/f`, `${root}/g`));
    assert.deepEqual([await namesIn(client, root), String(await client.read(`${root}/g`))], [['g'], '2']);
  });

  it("finds the active name node from Hadoop's own files", async () => {
    const standby = await standIn(() => thrown('StandbyException'));
    const folder = scratchFolder({
      'core-site.xml': siteFile({ 'fs.defaultFS': 'hdfs://prod', 'active.host': hdfs.httpAddress }),
      'hdfs-site.xml': siteFile({
        'dfs.ha.namenodes.prod': 'down, standby,active',
        'dfs.namenode.http-address.prod.down': `${LOOPBACK}:${await freePort()}`,
        'dfs.namenode.http-address.prod.standby': hostOf(standby.endpoint),
        'dfs.namenode.http-address.prod.active': ['$', '{active.host}'].join(''),
      }),
    });
    const options = { 'hadoop-conf-dir': folder, 'hadoop.user.name': hdfs.options['hadoop.user.name'] };
    await (await clientOf('hdfs://prod', options)).replace('hdfs://prod/ha/f', text('x'));
    assert.equal(standby.requests.length, 1);
    assert.equal(String(await (await clientOf('hdfs:///ha', options)).read('hdfs:///ha/f')), 'x');
    const direct = `webhdfs://${hdfs.httpAddress}/ha/f`;
    assert.equal(String(await (await clientOf(direct, {})).read(direct)), 'x');
  });

  it('names what is wrong', async () => {
    const kerberos = await standIn(() => ({ status: 401, headers: { 'www-authenticate': 'Negotiate' } }));
    const at = (address) => ({ 'dfs.namenode.http-address': address });
    for (const [more, message] of [
      [
        { 'hadoop.user.name': 'stranger' },
        /access is denied \(AccessControlException: Permission denied: user=stranger[^\n]*$/,
      ],
      [at(new URL(hdfs.root).host), /'dfs.namenode.http-address'.*not that for RPC/],
      [at(`${LOOPBACK}:${await freePort()}`), /is unreachable: the connection was refused/],
      [at(hostOf(kerberos.endpoint)), /asks for Kerberos, which is not supported. Set 'webhdfs.delegation-token'/],
      [
        { ...at(hostOf(kerberos.endpoint)), 'webhdfs.delegation-token': 't0ken' },
        /denied \(HTTP 401\). Check 'webhdfs.del/,
      ],
    ]) {
      const { client, root } = await open(more);
      await assert.rejects(client.write(`${root}/f`, localFile(Buffer.alloc(8_000_000))), { message });
    }
    assert.equal(kerberos.requests.at(-1).query.delegation, 't0ken');
  });

  it('holds tables that Java and Lochan write in turn', async () => {
    const [{ lake }, warehouse] = [await openLake(), hdfs.freshFolder()];
    await lake.query(`CREATE CATALOG h ${withOptions({ type: 'paimon', warehouse, ...hdfs.options })}`);
    await assertScript(
      lake,
      `USE CATALOG h;
      CREATE TABLE draft (p STRING, k INT, v STRING, PRIMARY KEY (p, k) NOT ENFORCED) PARTITIONED BY (p);
      INSERT INTO draft VALUES ('a b+c:d', 1, 'one'), ('é', 2, 'two');
      ALTER TABLE draft RENAME TO t;`,
    );
    const answers = await runOnJava(scratchFolder(), [
      `CREATE CATALOG h ${withOptions({ type: 'paimon', warehouse })}`,
      'INSERT INTO h.`default`.t SELECT p, k + 10, UPPER(v) FROM h.`default`.t',
    ]);
    assert.doesNotMatch(JSON.stringify(answers), /"error"/);
    await assertScript(
      lake,
      `DELETE FROM t WHERE k = 2;
      SELECT * FROM t ORDER BY k;
      --: STRING, INT, STRING
      --> ["a b+c:d",1,"one"]
      --> ["a b+c:d",11,"ONE"]
      --> ["é",12,"TWO"]
      DROP TABLE t;`,
    );
    assert.deepEqual(await lake.query('SHOW TABLES'), []);
  });
});
