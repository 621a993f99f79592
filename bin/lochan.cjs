#!/usr/bin/env node
// Engine queries occupy libuv's threads, and only a CommonJS entry runs early enough to size that pool.
process.env.UV_THREADPOOL_SIZE ??= '16';

// Compiling the command would take longer than a small query does, so V8's compiled code is kept beside it.
const fs = require('node:fs');
const { createRequire } = require('node:module');
const { join } = require('node:path');
const { pathToFileURL } = require('node:url');
const { Script } = require('node:vm');
const { crc32 } = require('node:zlib');

if (!process.features.require_module) {
  console.error(
    `error: Lochan needs Node 20.19, or 22.12 or later, and this is ${process.version}; install a newer one`,
  );
  process.exit(1);
}

const CHECKSUM_BYTES = 4;
const filename = join(__dirname, '../dist/command/lochan.cjs');
const cache = `${filename}.${process.versions.node}-${process.platform}-${process.arch}`;
const source = fs.readFileSync(filename);
const script = new Script(source.toString('latin1'), { filename, cachedData: savedCode() });

// Functions are compiled when they first run, so the code is saved after a run that has used the common ones.
if (script.cachedDataRejected !== false && process.argv.includes('sql')) process.once('exit', saveCode);
script.runInThisContext()(createRequire(filename), pathToFileURL(filename).href);

/** V8 runs damaged code, and tells sources apart only by their length. Builds of one version of Node differ in size. */
function checksumOf(code) {
  const checksum = Buffer.alloc(CHECKSUM_BYTES);
  checksum.writeUInt32BE(crc32(code, crc32(source, crc32(String(fs.statSync(process.execPath).size)))));
  return checksum;
}

function savedCode() {
  try {
    const saved = fs.readFileSync(cache);
    const code = saved.subarray(0, -CHECKSUM_BYTES);
    return checksumOf(code).equals(saved.subarray(-CHECKSUM_BYTES)) ? code : undefined;
  } catch {
    return undefined;
  }
}

function saveCode(exitCode) {
  if (exitCode !== 0) return;
  const draft = `${cache}.${process.pid}`;
  try {
    fs.accessSync(filename, fs.constants.W_OK);
    const code = script.createCachedData();
    fs.writeFileSync(draft, Buffer.concat([code, checksumOf(code)]));
    fs.chmodSync(draft, fs.statSync(filename).mode);
    fs.renameSync(draft, cache);
  } catch {
    // An installation that cannot be written compiles at each start.
    if (fs.existsSync(draft)) fs.rmSync(draft);
  }
}
