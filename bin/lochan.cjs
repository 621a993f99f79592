#!/usr/bin/env node
// Engine queries occupy libuv's threads, and only a CommonJS entry runs early enough to size that pool.
process.env.UV_THREADPOOL_SIZE ??= '16';
import('../dist/cli.js');
