// The same images in a BLOB column and in a BYTES column.

import { isDeepStrictEqual } from 'node:util';
import type { Step } from '../../scripts/conformance/script.ts';
import { markdownTable } from '../../scripts/markdown.ts';
import { numbers } from '../../scripts/statements.ts';
import type { Report } from '../figures.ts';
import { costOf, median } from '../judge.ts';
import { duration } from '../report.ts';
import { inScratchFolder, requireSuccess, runStatements, type Settings } from '../run.ts';

const TYPES = ['BLOB', 'BYTES'];
const IMAGES = 4000;
/** Of 32 characters each. */
const DIGESTS_PER_IMAGE = 2048;

const MEASURED = {
  'Load, from a table with the images': 'INSERT INTO t SELECT * FROM source',
  'Read every image': 'SELECT SUM(CHAR_LENGTH(CAST(image AS STRING))) FROM t',
  'Read one image': 'SELECT MD5(CAST(image AS STRING)) FROM t WHERE id = 17',
  'Update another column of a tenth of the rows': 'UPDATE t SET stars = 5 WHERE MOD(id, 10) = 0',
  'Sum that column': 'SELECT SUM(stars) FROM t',
};

async function sample(type: string, { scale, memory }: Settings): Promise<Step[]> {
  const images = Math.ceil(IMAGES * scale);
  const steps = await inScratchFolder((warehouse) =>
    runStatements(
      'lochan',
      warehouse,
      [
        numbers('numbers', images * DIGESTS_PER_IMAGE),
        'CREATE TABLE source (id BIGINT, stars INT, image BLOB)',
        `INSERT INTO source SELECT MOD(n, ${images}), 0, CAST(LISTAGG(MD5(CAST(n AS STRING)), '') AS BYTES)
         FROM numbers GROUP BY MOD(n, ${images})`,
        `CREATE TABLE t (id BIGINT, stars INT, image ${type})`,
        ...Object.values(MEASURED),
      ],
      memory,
    ),
  );
  requireSuccess('lochan', steps);
  return steps.slice(-Object.keys(MEASURED).length);
}

export async function blobsAgainstBytes(settings: Settings): Promise<Report> {
  const runs = TYPES.map((): Step[][] => []);
  for (let run = 0; run < settings.runs; run++)
    for (const [i, type] of TYPES.entries()) runs[i]!.push(await sample(type, settings));
  // The order within an image is left to chance, so its digest is not compared.
  const [ours, theirs] = runs.map(([first]) => [first![1]!.answer, first![4]!.answer]);
  if (!isDeepStrictEqual(ours, theirs)) throw new Error('the types give different answers');
  const rows = Object.keys(MEASURED).map((title, step) => [
    title,
    ...runs.flatMap((samples) => {
      const costs = samples.map((steps) => costOf(steps[step]!));
      return [median(costs.map(({ millis }) => millis)), median(costs.map(({ cpuMillis }) => cpuMillis))].map(duration);
    }),
  ]);
  const title = `${Math.ceil(IMAGES * settings.scale).toLocaleString('en')} images of 64 kB`;
  return { figures: [], details: markdownTable([title, ...TYPES.flatMap((type) => [type, 'CPU'])], rows) };
}
