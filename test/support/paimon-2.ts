import { execFile } from 'node:child_process';
import { delimiter } from 'node:path';
import { promisify } from 'node:util';
import { mavenJar } from '../../scripts/peers/maven.ts';
import { projectPath } from './folders.ts';

const JARS = [
  'org.apache.paimon:paimon-bundle:2.0.0',
  'org.apache.hadoop:hadoop-client-api:3.3.6',
  'org.apache.hadoop:hadoop-client-runtime:3.3.6',
  'org.slf4j:slf4j-api:1.7.36',
];

/** Runs a program of `peers/` on Paimon 2's Java API, and gives what it prints. */
export async function onPaimon2(program: string, args: string[]) {
  const classPath = (await Promise.all(JARS.map(mavenJar))).join(delimiter);
  const settings = ['-Dfile.encoding=UTF-8', '-Dstdout.encoding=UTF-8', '-XX:TieredStopAtLevel=1', '-cp', classPath];
  const command = [...settings, projectPath(`peers/${program}`), ...args];
  return (await promisify(execFile)('java', command, { maxBuffer: 2 ** 26 })).stdout;
}
