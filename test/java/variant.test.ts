import { execFile } from 'node:child_process';
import { delimiter } from 'node:path';
import { test } from 'node:test';
import { promisify } from 'node:util';
import { mavenJar } from '../../scripts/maven.ts';
import { projectPath } from '../support/folders.ts';
import { needsJava } from '../support/java.ts';
import { takeTurnsOnVariants } from '../support/variant-turns.ts';
import { shreddingSchema } from '../support/variants.ts';

const JARS = [
  'org.apache.paimon:paimon-bundle:2.0.0',
  'org.apache.hadoop:hadoop-client-api:3.3.6',
  'org.apache.hadoop:hadoop-client-runtime:3.3.6',
  'org.slf4j:slf4j-api:1.7.36',
];

test("Paimon 2 and Lochan read each other's variants, plain and shredded", needsJava, () =>
  takeTurnsOnVariants(async ({ lake, warehouse, tables }) => {
    // Java's own inference fails on blank keys and on long integers that end in 0.
    const shape = { a: 'DECIMAL(18, 2)', b: [{ a: 'INT' }], metadata: 'DOUBLE', value: 'VARIANT' };
    await lake.query(`ALTER TABLE inferred SET ('variant.shreddingSchema' = ${shreddingSchema(shape)})`);
    const classPath = (await Promise.all(JARS.map(mavenJar))).join(delimiter);
    const settings = ['-Dfile.encoding=UTF-8', '-Dstdout.encoding=UTF-8', '-XX:TieredStopAtLevel=1', '-cp', classPath];
    const program = projectPath('peers/VariantTurn.java');
    return (await promisify(execFile)('java', [...settings, program, warehouse, ...tables], { maxBuffer: 2 ** 26 }))
      .stdout;
  }),
);
