// npm run soak -- [--minutes 30] [--memory 512MB]
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { isDeepStrictEqual, parseArgs } from 'node:util';
import { bundleAside } from '../bundle.ts';
import { startMysql } from '../mysql/server.ts';
import { type Sample, trendsOf } from './samples.ts';
import { changeShop, openShop, TOTALS } from './shop.ts';
import type { Report, Settings } from './subject.ts';

const { minutes, memory } = parseArgs({
  options: { minutes: { type: 'string', default: '30' }, memory: { type: 'string', default: '512MB' } },
}).values;

const folder = mkdtempSync(join(tmpdir(), 'lochan-soak-'));
process.on('exit', () => rmSync(folder, { recursive: true, force: true }));
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(1));
mkdirSync(join(folder, 'tmp'));
// Bundled, so that no TypeScript loader counts towards its memory.
await bundleAside({ subject: 'scripts/soak/subject.ts' }, folder);

const mysql = await startMysql();
await openShop(mysql);
const { hostname, port, username, password } = mysql;
const settings: Settings = { folder, memory, login: { hostname, port, username, password } };
const subject = fork(join(folder, 'subject.js'), [JSON.stringify(settings)], {
  execArgv: ['--expose-gc'],
  env: { ...process.env, TMPDIR: join(folder, 'tmp') },
});
const ended = new AbortController();
const exit = once(subject, 'exit').finally(() => ended.abort());

const samples: Sample[] = [];
let last: Report | undefined;
subject.on('message', (report: Report) => {
  last = report;
  samples.push(report.sample);
  console.error(JSON.stringify(report));
});

const changes = await changeShop(mysql, Number(minutes) * 60_000, ended.signal);
const trends = trendsOf(samples);
if (subject.connected) subject.send('finish');
const [status] = await exit;
const equal = isDeepStrictEqual(last?.totals, await mysql.query(TOTALS));
await mysql.stop();

console.table(trends);
console.log(`${changes} rows changed, ${last?.queries} queries and ${last?.compactions} full compactions`);
console.log(`peak RSS ${last?.peakRssMb} MB with --memory ${memory}`);
console.log(`the streaming job's totals ${equal ? 'equal' : 'differ from'} MySQL's`);
process.exitCode = Number(status !== 0 || !equal || trends.some(({ flat }) => !flat));
