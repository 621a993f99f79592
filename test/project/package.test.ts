// What a user's install brings, as the lock file has it.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { projectPath } from '../support/folders.ts';

const { packages } = JSON.parse(readFileSync(projectPath('package-lock.json'), 'utf8'));
const installed = Object.entries(packages).filter(([, { dev, devOptional, peer }]) => !dev && !devOptional && !peer);
const pathsOf = (condition) => installed.filter(([, entry]) => condition(entry)).map(([path]) => path);

test('no dependency runs a script when it is installed', () => {
  assert.deepEqual(
    pathsOf((entry) => entry.hasInstallScript),
    [],
  );
});

// This is why package.json names light-my-request: fastify would take a later one, whose `cookie` needs Node 22.
test('no dependency asks for a Node after 20', () => {
  const oldestOf = (range) => Math.min(...range.split('||').map((part) => Number(/\d+/.exec(part) ?? 0)));
  assert.deepEqual(
    pathsOf(({ engines }) => oldestOf(engines?.node ?? '*') > 20),
    [],
  );
});

test('each native library has a build for Linux, macOS and Windows', () => {
  const buildsOf = ({ optionalDependencies = {} }) =>
    Object.keys(optionalDependencies)
      .map((name) => packages[`node_modules/${name}`])
      .flatMap((build) => (build?.os ? `${build.os} ${build.cpu}` : []));
  const native = installed.filter(([, entry]) => buildsOf(entry).length > 0);
  assert.ok(native.some(([path]) => path.endsWith('@duckdb/node-bindings')));
  for (const [path, entry] of native)
    for (const system of ['linux x64', 'linux arm64', 'darwin x64', 'darwin arm64', 'win32 x64'])
      assert.ok(buildsOf(entry).includes(system), `${path} lacks ${system}`);
});

test('the Kafka client loads from within the bundle', async () => {
  const folder = projectPath('dist/chunks');
  const chunks = readdirSync(folder).filter((name) => name.endsWith('.js'));
  assert.deepEqual(
    chunks.filter((name) => readFileSync(`${folder}/${name}`, 'utf8').includes('from "@platformatic/')),
    [],
  );
  const connector = await import(pathToFileURL(`${folder}/${chunks.find((name) => name.startsWith('kafka-'))}`).href);
  assert.notDeepEqual(Object.keys(connector), []);
});
