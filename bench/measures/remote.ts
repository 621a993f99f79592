// The same work on S3, behind a proxy that delays and counts each request.
import type { Step } from '../../scripts/conformance/script.ts';
import { markdownTable } from '../../scripts/markdown.ts';
import { paimonS3Jar } from '../../scripts/peers/maven.ts';
import { type LoggedRequest, type S3Proxy, sequentialRoundTrips, startProxy } from '../../scripts/s3/proxy.ts';
import { startS3 } from '../../scripts/s3/server.ts';
import { withOptions } from '../../scripts/statements.ts';
import { ENGINES } from '../engines/engines.ts';
import { againstFastestPeer, type Figure, type Report, withinLimit } from '../figures.ts';
import { judge, median, type Outcome, typical } from '../judge.ts';
import { faultNotes, timesTable } from '../report.ts';
import { inputWarehouse, type Run, requireSuccess, runStatements, type Settings } from '../run.ts';
import { ordersInput } from '../suites/orders.ts';
import {
  ALL_COLUMNS,
  FEW_COLUMNS,
  fillForReads,
  POINT_QUERIES,
  readsOnS3,
  SMALL_COMMITS,
  writesOnS3,
} from '../suites/s3.ts';
import type { EngineName, Suite } from '../workload.ts';

const DELAY_MILLIS = 30;
/** The first one that runs is taken to answer rightly. */
const NAMES: readonly EngineName[] = ['flink', 'java', 'lochan', 'rust'];

interface RemoteRun extends Run {
  /** By workload, the requests of each of its statements. */
  readonly requests: ReadonlyMap<string, readonly LoggedRequest[][]>;
}

export async function compareOnS3(settings: Settings): Promise<Report> {
  const names = NAMES.filter((name) => settings.only?.includes(name) ?? true);
  if (names.includes('flink') || names.includes('java')) process.env.EXTRA_CLASSPATH = await paimonS3Jar();
  const input = await inputWarehouse(ordersInput(settings.scale), settings.input);
  await using server = await startS3();
  await using proxy = await startProxy(server, { delayMillis: DELAY_MILLIS });
  const place = (folder: string): string => `s3://${server.bucket}/${folder}`;
  // Every engine reads the same files, in a process that has not seen them.
  const filling = [...useCatalog(proxy, place('read')), ...fillForReads(settings.scale)];
  requireSuccess('lochan', await runStatements('lochan', input, filling));

  const outcomes = new Map(names.map((name) => [name, new Map<string, Outcome>()]));
  const traffic = new Map(names.map((name) => [name, new Map<string, readonly LoggedRequest[][]>()]));
  for (const suite of [writesOnS3(settings.scale), readsOnS3(settings.scale)]) {
    const runs = new Map(names.map((name) => [name, [] as RemoteRun[]]));
    for (let round = 1; round <= settings.runs; round++) {
      for (const name of names) {
        console.error(`Run ${round} of ${settings.runs} on ${ENGINES[name].title}`);
        const warehouse = place(suite.scenarios[0]!.name === 'writes' ? `${name}-${round}` : 'read');
        runs.get(name)!.push(await runOnS3(suite, name, input, warehouse, proxy));
      }
    }
    for (const [name, own] of runs) {
      const judged = own.map((run) => judge(suite, run, runs.get(names[0]!)![0]!));
      for (const [workload, requests] of own[0]!.requests) {
        outcomes.get(name)!.set(workload, typical(judged.map((each) => each.get(workload)!)));
        traffic.get(name)!.set(workload, requests);
      }
    }
  }
  return {
    figures: [...againstFastestPeer(outcomes), ...trafficFigures(traffic.get('lochan'))],
    details: [timesTable(outcomes), trafficTable(traffic), faultNotes(outcomes)].join('\n'),
  };
}

function useCatalog({ options }: S3Proxy, warehouse: string): string[] {
  return [`CREATE CATALOG remote ${withOptions({ type: 'paimon', warehouse, ...options })}`, 'USE CATALOG remote'];
}

/** A look for a database that is not there marks the start of each statement in the proxy's log. */
async function runOnS3(
  suite: Suite,
  name: EngineName,
  input: string,
  warehouse: string,
  proxy: S3Proxy,
): Promise<RemoteRun> {
  const statements = suite.scenarios.flatMap((scenario) => scenario.statements);
  const mark = (index: number): string => `DROP DATABASE IF EXISTS mark${index}x`;
  const untimed = [...useCatalog(proxy, warehouse), ...suite.warmUp];
  const marked = [...statements.flatMap(({ sql }, i) => [mark(i), sql]), mark(statements.length)];
  proxy.requests.length = 0;
  const all = await runStatements(name, input, [...untimed, ...marked]);
  requireSuccess(name, all.splice(0, untimed.length));
  const steps: Step[] = all.filter((_, i) => i % 2 === 1);

  const marks = proxy.requests.map(({ key, query }) => /mark(\d+)x/.exec(key || (query.prefix ?? ''))?.[1]);
  const requests = new Map<string, LoggedRequest[][]>();
  for (const [i, { workload }] of statements.entries()) {
    const own = proxy.requests.slice(marks.lastIndexOf(String(i)) + 1, marks.indexOf(String(i + 1)));
    if (workload !== undefined) requests.set(workload, [...(requests.get(workload) ?? []), own]);
  }
  return { steps: suite.scenarios.map((scenario) => steps.splice(0, scenario.statements.length)), files: [], requests };
}

const fetched = (requests: readonly LoggedRequest[]): number =>
  requests.reduce((sum, { method, bytes }) => sum + (method === 'GET' ? bytes : 0), 0) / 1e6;

/** Medians, so that a commit counts without the compaction that follows every few. */
function trafficFigures(own: ReadonlyMap<string, readonly LoggedRequest[][]> | undefined): Figure[] {
  if (!own) return [];
  const trips = (workload: string): number => median(own.get(workload)!.map(sequentialRoundTrips));
  // The wider query comes second, and finds the two columns in the cache.
  const [few, rest] = [FEW_COLUMNS, ALL_COLUMNS].map((workload) => fetched(own.get(workload)![0]!)) as [number, number];
  return [
    withinLimit('Round trips of a small commit', 'count', trips(SMALL_COMMITS), 4),
    withinLimit('Round trips of a warm point query', 'count', trips(POINT_QUERIES), 2),
    withinLimit(`Bytes of ${FEW_COLUMNS}`, 'percent', (100 * few) / (few + rest), 10),
  ];
}

function trafficTable(traffic: ReadonlyMap<EngineName, ReadonlyMap<string, readonly LoggedRequest[][]>>): string {
  const describe = (statements: readonly LoggedRequest[][]): string => {
    const mean = (of: (requests: LoggedRequest[]) => number): string =>
      String(Number((statements.reduce((sum, requests) => sum + of(requests), 0) / statements.length).toFixed(1)));
    return `${mean(({ length }) => length)}, ${mean(sequentialRoundTrips)}, ${mean(fetched)}`;
  };
  const engines = [...traffic.values()];
  return markdownTable(
    ['Requests, those in sequence, MB fetched', ...[...traffic.keys()].map((name) => ENGINES[name].title)],
    [...engines[0]!.keys()].map((workload) => [workload, ...engines.map((own) => describe(own.get(workload)!))]),
  );
}
