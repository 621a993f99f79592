#!/usr/bin/env node
// Engine queries occupy libuv's threads, and only a CommonJS entry runs early enough to size that pool.
process.env.UV_THREADPOOL_SIZE ??= '16';

// Compiling the command would take longer than a small query does, so V8's compiled code is kept beside it.
const fs = require('node:fs');
const { createRequire } = require('node:module');
const { join } = require('node:path');
const { pathToFileURL } = require('node:url');
const { Script } = require('node:vm');

const filename = join(__dirname, '../dist/command/lochan.cjs');
const source = fs.readFileSync(filename).toString('latin1');
// V8 tells sources apart only by their length. This one's first line is a comment with its hash.
const cache = `${filename}.${source.slice(3, source.indexOf('\n'))}.${process.versions.node}-${process.platform}-${process.arch}`;
const script = new Script(source, { filename, cachedData: fs.existsSync(cache) ? fs.readFileSync(cache) : undefined });

// Functions are compiled when they first run, so the code is saved after a run that has used the common ones.
if (script.cachedDataRejected !== false && process.argv.includes('sql')) process.once('exit', saveCode);
script.runInThisContext()(createRequire(filename), pathToFileURL(filename).href);

function saveCode(exitCode) {
  if (exitCode !== 0) return;
  const draft = `${cache}.${process.pid}`;
  try {
    fs.accessSync(filename, fs.constants.W_OK);
    fs.writeFileSync(draft, script.createCachedData(), { flush: true });
    fs.chmodSync(draft, fs.statSync(filename).mode);
    fs.renameSync(draft, cache);
  } catch {
    // An installation that cannot be written compiles at each start.
    if (fs.existsSync(draft)) fs.rmSync(draft);
  }
}
