import { availableParallelism, cpus, totalmem } from 'node:os';
import { Argument, Command, InvalidArgumentError, Option } from 'commander';
import { blobsAgainstBytes } from './blobs.ts';
import { chainRead } from './chain.ts';
import { filesPerQuery } from './clustering.ts';
import { commitCostByHistory, commitCostBySize } from './commits.ts';
import { compareEngines } from './compare.ts';
import { ENGINES } from './engines/engines.ts';
import { INGEST_PARTS } from './ingest/ingest.ts';
import { jobsBeyondMemory, layerLatency, stepCostByState } from './jobs.ts';
import { rowsThroughMysqlPort } from './mysql-port.ts';
import { compareOnS3 } from './remote.ts';
import type { Settings } from './run.ts';
import { SERVER_PARTS } from './server.ts';
import { formatsSuite } from './suites/formats.ts';
import { kindsSuite } from './suites/kinds.ts';
import { metadataSuite } from './suites/metadata.ts';
import { nexmarkSuite } from './suites/nexmark.ts';
import { shapesSuite } from './suites/shapes.ts';
import { tablesSuite } from './suites/tables.ts';
import { tpchSuite } from './suites/tpch.ts';
import { oneFieldOfVariant } from './variant.ts';
import { INDEX_TYPES, vectorSearch } from './vectors.ts';
import { fewOfManyColumns } from './wide.ts';
import type { EngineName } from './workload.ts';

const SUITES = {
  tables: tablesSuite,
  kinds: kindsSuite,
  shapes: shapesSuite,
  metadata: metadataSuite,
  formats: formatsSuite,
  tpch: tpchSuite,
  streaming: nexmarkSuite,
};
/** Suites whose parts each print their own table. */
const MEASURES: Readonly<Record<string, Readonly<Record<string, (settings: Settings) => Promise<string>>>>> = {
  commits: { 'commit-size': commitCostBySize, 'commit-history': commitCostByHistory },
  ingest: INGEST_PARTS,
  server: { ...SERVER_PARTS, 'mysql-port': rowsThroughMysqlPort },
  s3: { s3: compareOnS3 },
  blobs: { blobs: blobsAgainstBytes },
  chain: { chain: chainRead },
  clustering: { clustering: filesPerQuery },
  variant: { variant: oneFieldOfVariant },
  wide: { wide: fewOfManyColumns },
};
const JOB_PARTS = { 'state-size': stepCostByState, layers: layerLatency, 'beyond-memory': jobsBeyondMemory };
const SCENARIOS = Object.values(SUITES).flatMap((suite) => suite(1).scenarios.map(({ name }) => name));

function positive(text: string): number {
  if (!(Number(text) > 0)) throw new InvalidArgumentError('It must be a number above 0.');
  return Number(text);
}

function engineNames(text: string): EngineName[] {
  const names = text.split(',');
  if (names.every((name): name is EngineName => Object.hasOwn(ENGINES, name))) return names;
  throw new InvalidArgumentError(`The engines are ${Object.keys(ENGINES).join(', ')}.`);
}

const command = new Command('npm run bench --')
  .description('Runs Lochan and its peers on the same work, compares their answers and prints Markdown tables.')
  .addArgument(
    new Argument('[names...]', 'suites, or parts of them; all by default').choices([
      ...new Set([
        ...Object.keys({ ...SUITES, ...MEASURES }),
        'vectors',
        ...SCENARIOS,
        ...Object.keys(JOB_PARTS),
        ...Object.values(MEASURES).flatMap(Object.keys),
        ...INDEX_TYPES,
      ]),
    ]),
  )
  .option('--only <engines>', `some of ${Object.keys(ENGINES)}, separated by commas`, engineNames)
  .option('--runs <count>', 'report the medians of this many runs', positive, 1)
  .option('--scale <factor>', 'multiply the number of rows', positive, 1)
  .option('--memory <size>', "Lochan's memory, such as 1GB")
  .addOption(new Option('--input <engine>', 'who writes the input').choices(['flink', 'lochan']).default('flink'))
  .parse();
const settings = command.opts<Settings>();
const asked = (...names: string[]): boolean =>
  command.args.length === 0 || names.some((name) => command.args.includes(name));

const needsCommand = asked(
  'tables',
  'orders',
  'ingest',
  'server',
  'mysql-port',
  ...Object.keys({ ...INGEST_PARTS, ...SERVER_PARTS }),
);
if (needsCommand) await import('../scripts/build.ts');
const machine = `${availableParallelism()} cores (${cpus()[0]?.model}), ${Math.round(totalmem() / 2 ** 30)} GiB`;
const limit = settings.memory === undefined ? '' : `, Lochan's memory ${settings.memory}`;
console.log(`${machine}, Node ${process.versions.node}; scale ${settings.scale}, runs ${settings.runs}${limit}\n`);

for (const [name, suiteAt] of Object.entries(SUITES)) {
  const suite = suiteAt(settings.scale);
  const scenarios = suite.scenarios.filter((scenario) => asked(name, scenario.name));
  if (scenarios.length === 0) continue;
  console.log(`## ${name}\n`);
  if (!(await compareEngines({ ...suite, scenarios }, settings))) process.exitCode = 1;
}
for (const [name, measure] of Object.entries(JOB_PARTS)) {
  if (!asked('streaming', name) || settings.only?.includes('lochan') === false) continue;
  console.log(`## ${name}\n\n${await measure(settings)}`);
}
for (const [suite, parts] of Object.entries(MEASURES)) {
  for (const [name, measure] of Object.entries(parts)) {
    if (asked(suite, name)) console.log(`## ${name}\n\n${await measure(settings)}`);
  }
}
const indexTypes = INDEX_TYPES.filter((type) => asked('vectors', type));
if (indexTypes.length > 0) console.log(`## vectors\n\n${await vectorSearch(settings, indexTypes)}`);
