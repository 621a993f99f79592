import { markdownTable } from '../../scripts/markdown.ts';
import { CALLS } from '../engines/calls.ts';
import { againstEngine, againstFastestPeer, type Figure, millisOf, withinLimit } from '../figures.ts';
import { count, type Results, titles } from '../report.ts';
import { each, type Input, repeated, type Scenario, type Suite, sampled, timed, untimed } from '../workload.ts';
import { inputOf, PLAIN_SHAPE, rowsOf, type Shape, statementsOf } from './shape.ts';
import { SHAPES } from './shapes.ts';

const ROW_SHAPES: readonly Shape[] = [
  PLAIN_SHAPE,
  ...SHAPES.filter(({ name }) => ['200-columns', 'long-strings', 'nested'].includes(name)),
];
/** Rows or keys a second, on flat rows. */
const LEAST_RATES = { write: 500_000, objects: 1_000_000, 'get-many': 100_000 };
/** "Near the engine's own rate". */
const SHARE_OF_ENGINE = 0.5;
const SMALL_CALLS = 21;

const keysAmong = (rows: number): number => Math.ceil(rows / 50);

/** The rows to write, and a table that has them, so that every engine reads the same files. */
function inputWithTable(table: string, shape: Shape, rows: number): Input {
  const { create, insert } = statementsOf(table, shape, rows);
  const input = inputOf(table, shape, rows);
  return { ...input, statements: [...input.statements, create, insert(0)] };
}

function scenariosOf(shape: Shape, rows: number): Scenario[] {
  const { name } = shape;
  const stored = `rows_${name.replaceAll('-', '_')}`;
  const written = `${stored}_written`;
  const input = inputWithTable(stored, shape, rows);
  const keys = keysAmong(rows);
  const lookUp = (round: number): string => CALLS.get(stored, round * keys, (round + 1) * keys, rows);
  const isFlat = shape === PLAIN_SHAPE;
  const writes = [
    ...untimed(statementsOf(written, shape, rows).create, CALLS.hold(`${stored}_input`)),
    ...timed(`${name}-write`, CALLS.write(written, 0, rows)),
    ...(isFlat ? sampled(`${name}-write-one`, ...each(SMALL_CALLS, (i) => CALLS.write(written, i, i + 1))) : []),
    ...untimed(CALLS.columns(written)),
  ];
  const reads = [
    ...repeated(`${name}-columns`, CALLS.columns(stored)),
    ...timed(`${name}-objects`, CALLS.objects(stored)),
    // Lochan builds its key indexes in the third call, and Java in the first.
    ...untimed(...[0, 1, 2].map(lookUp)),
    ...sampled(`${name}-get-many`, ...[3, 4, 5, 6, 7].map(lookUp)),
    ...(isFlat
      ? sampled(`${name}-get-one`, ...each(SMALL_CALLS, (i) => CALLS.get(stored, rows + i, rows + i + 1, rows)))
      : []),
  ];
  return [
    { name: `${name}-writes`, input, statements: writes },
    { name: `${name}-reads`, input, statements: reads },
  ];
}

/** For each workload of many rows that ran, its rows or keys. */
function sizesOf(results: Results, scale: number): [workload: string, size: number][] {
  const ran = [...results.values()][0]!;
  return ROW_SHAPES.flatMap((shape) => {
    const rows = rowsOf(shape, scale);
    const sizes = { write: rows, columns: rows, objects: rows, 'get-many': keysAmong(rows) };
    return Object.entries(sizes).map(([call, size]): [string, number] => [`${shape.name}-${call}`, size]);
  }).filter(([workload]) => ran.has(workload));
}

function ratesTable(results: Results, scale: number): string {
  const rows = sizesOf(results, scale).map(([workload, size]) => {
    const times = [...results.keys()].map((engine) => millisOf(results, engine, workload));
    return [workload, count(size), ...times.map((millis) => (millis ? count((1000 * size) / millis) : '-'))];
  });
  return markdownTable(['Rows or keys a second', 'In a call', ...titles(results)], rows);
}

function figuresOf(results: Results, scale: number): Figure[] {
  const sizes = new Map(results.has('lochan') ? sizesOf(results, scale) : []);
  const rates = Object.entries(LEAST_RATES).flatMap(([call, least]) => {
    const workload = `${PLAIN_SHAPE.name}-${call}`;
    const [size, millis] = [sizes.get(workload), millisOf(results, 'lochan', workload)];
    return size ? withinLimit(`${workload}, its rate`, 'rate', millis && (1000 * size) / millis, least) : [];
  });
  const nearEngine = againstEngine(results, 'duckdb', { [`${PLAIN_SHAPE.name}-columns`]: SHARE_OF_ENGINE });
  return [...againstFastestPeer(results), ...rates, ...nearEngine];
}

/** Each engine's own library, with rows as its language's plain values. */
export function librarySuite(scale: number): Suite {
  const rows = Math.min(50_000, rowsOf(PLAIN_SHAPE, scale));
  const warming = [CALLS.write('warm', 0, rows), CALLS.objects('warm'), CALLS.columns('warm')];
  return {
    input: inputOf('warm', PLAIN_SHAPE, rows),
    engines: ['lochan', 'java', 'rust', 'python', 'duckdb'],
    warmUp: [statementsOf('warm', PLAIN_SHAPE, rows).create, CALLS.hold('warm_input'), ...warming, ...warming],
    scenarios: ROW_SHAPES.flatMap((shape) => scenariosOf(shape, rowsOf(shape, scale))),
    summary: (results) => ratesTable(results, scale),
    figures: (results) => figuresOf(results, scale),
  };
}
