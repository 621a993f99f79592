import { compareEngines } from './compare.ts';
import type { Report } from './figures.ts';
import { copyAndCatchUp, lagAndIdleness, largeSnapshot, manyTables } from './ingest/ingest.ts';
import { blobsAgainstBytes } from './measures/blobs.ts';
import { chainRead } from './measures/chain.ts';
import { filesPerQuery } from './measures/clustering.ts';
import { commitCostByHistory, commitCostBySize } from './measures/commits.ts';
import { jobsBeyondMemory, layerLatency, stepCostByState } from './measures/jobs.ts';
import { rowsThroughMysqlPort } from './measures/mysql-port.ts';
import { compareOnS3 } from './measures/remote.ts';
import { largeCatalog, latencyUnderLoad } from './measures/server.ts';
import { oneFieldOfVariant } from './measures/variant.ts';
import { INDEX_TYPES, vectorSearch } from './measures/vectors.ts';
import { fewOfManyColumns } from './measures/wide.ts';
import { inputsOf, inputWarehouse, type Settings } from './run.ts';
import { bareSuite } from './suites/bare.ts';
import { formatsSuite } from './suites/formats.ts';
import { interfacesSuite } from './suites/interfaces.ts';
import { kindsSuite, lookupKindsSuite, tinySuite } from './suites/kinds.ts';
import { librarySuite } from './suites/library.ts';
import { metadataSuite } from './suites/metadata.ts';
import { nexmarkSuite } from './suites/nexmark.ts';
import { ordersInput } from './suites/orders.ts';
import { shapesSuite } from './suites/shapes.ts';
import { tablesInLittleMemory, tablesSuite } from './suites/tables.ts';
import { tpchSuite } from './suites/tpch.ts';
import type { EngineName, Suite } from './workload.ts';

/** What is run, reported and recorded as one. Its `scale` and `only` hold unless the flags give others. */
export interface Part {
  readonly scale?: number;
  readonly only?: readonly EngineName[];
  /** It runs only by name. */
  readonly long?: boolean;
  /** The names of its pieces, which can be run alone. */
  readonly pieces?: readonly string[];
  /** Generates the input that it keeps between runs. */
  prepare?(settings: Settings, pieces: readonly string[]): Promise<unknown>;
  run(settings: Settings, pieces: readonly string[]): Promise<Report>;
}

function suite(suiteAt: (scale: number) => Suite): Part {
  const chosen = ({ scale }: Settings, pieces: readonly string[]): Suite => {
    const whole = suiteAt(scale);
    return { ...whole, scenarios: whole.scenarios.filter(({ name }) => pieces.includes(name)) };
  };
  return {
    pieces: suiteAt(1).scenarios.map(({ name }) => name),
    prepare: (settings, pieces) => inputsOf(chosen(settings, pieces), settings),
    run: (settings, pieces) => compareEngines(chosen(settings, pieces), settings),
  };
}

/** On batch work, Flink does what the Java API does and more. */
const WITHOUT_FLINK: readonly EngineName[] = ['lochan', 'java', 'rust'];

export const PARTS: Readonly<Record<string, Part>> = {
  tables: { ...suite(tablesSuite), only: WITHOUT_FLINK },
  kinds: { ...suite(kindsSuite), scale: 0.2, only: WITHOUT_FLINK },
  'lookup-kinds': { ...suite(lookupKindsSuite), scale: 0.2, only: ['lochan', 'java'] },
  shapes: { ...suite(shapesSuite), scale: 0.2, only: WITHOUT_FLINK },
  metadata: suite(metadataSuite),
  tiny: { ...suite(tinySuite), only: WITHOUT_FLINK },
  formats: { ...suite(formatsSuite), scale: 0.2, only: ['lochan', 'java'] },
  bare: { ...suite(bareSuite), scale: 0.4 },
  tpch: { ...suite(tpchSuite), only: ['lochan', 'rust', 'duckdb'] },
  library: { ...suite(librarySuite), scale: 0.1 },
  interfaces: { ...suite(interfacesSuite), only: ['lochan', 'command', 'http', 'port', 'rust'] },
  streaming: suite(nexmarkSuite),
  layers: { run: layerLatency, scale: 0.5 },
  'ingest-copy': { run: copyAndCatchUp },
  'ingest-lag': { run: lagAndIdleness, scale: 0.3, only: ['lochan'] },
  'ingest-tables': { run: manyTables, scale: 0.3, only: ['lochan'] },
  'server-latency': { run: latencyUnderLoad, scale: 0.3 },
  'server-catalog': { run: largeCatalog },
  'mysql-port': { run: rowsThroughMysqlPort },
  s3: {
    run: compareOnS3,
    prepare: ({ scale, input }) => inputWarehouse(ordersInput(scale), input),
    only: ['lochan', 'rust'],
  },
  chain: { run: chainRead, scale: 0.2 },
  clustering: { run: filesPerQuery, scale: 0.2 },
  variant: { run: oneFieldOfVariant, scale: 0.2 },
  wide: { run: fewOfManyColumns, scale: 0.2 },
  vectors: { run: vectorSearch, pieces: INDEX_TYPES.slice(0, 1) },
  'other-indexes': { run: vectorSearch, pieces: INDEX_TYPES.slice(1), long: true },
  'tables-tenfold': { ...suite(tablesInLittleMemory), scale: 10, long: true },
  'shapes-tenfold': { ...suite(shapesSuite), scale: 2, only: WITHOUT_FLINK, long: true },
  'commit-size': { run: commitCostBySize, long: true },
  'commit-history': { run: commitCostByHistory, long: true },
  'state-size': { run: stepCostByState, long: true },
  'beyond-memory': { run: jobsBeyondMemory, long: true },
  'ingest-large': { run: largeSnapshot, long: true },
  blobs: { run: blobsAgainstBytes, long: true },
};

/** The parts that the names ask for, each with its pieces. A piece's name means the first part that has it. */
export function partsNamed(names: readonly string[]): Map<string, readonly string[]> {
  const ownerOf = (piece: string): string | undefined =>
    Object.keys(PARTS).find((name) => PARTS[name]!.pieces?.includes(piece));
  const asked = new Map<string, readonly string[]>();
  for (const [name, { pieces = [], long }] of Object.entries(PARTS)) {
    const some = pieces.filter((piece) => names.includes(piece) && ownerOf(piece) === name);
    if (names.includes(name) || names.includes('all') || (names.length === 0 && !long)) asked.set(name, pieces);
    else if (some.length > 0) asked.set(name, some);
  }
  return asked;
}
