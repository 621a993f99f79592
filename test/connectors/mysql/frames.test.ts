import assert from 'node:assert/strict';
import { PassThrough } from 'node:stream';
import { test } from 'node:test';
import { setImmediate } from 'node:timers/promises';
import fc from 'fast-check';
import { Frames } from '../../../src/connectors/mysql/wire/frames.ts';

/** What is sent on it comes back. */
function echo() {
  const socket = new PassThrough();
  return { socket, frames: new Frames(socket, 'the server') };
}

test('frames are the same however the network cuts them', () => {
  const packets = fc.array(fc.uint8Array({ maxLength: 40 }), { minLength: 1 });
  const check = fc.asyncProperty(packets, fc.integer({ min: 1, max: 60 }), async (sent, cut) => {
    const { socket, frames } = echo();
    const bytes = Buffer.concat(sent.flatMap((packet) => [Buffer.of(packet.length, 0, 0, 0), packet]));
    for (let at = 0; at < bytes.length; at += cut) socket.write(bytes.subarray(at, at + cut));
    socket.end();
    for (const packet of sent) {
      await frames.next();
      assert.deepEqual(frames.current, Buffer.from(packet));
    }
    await assert.rejects(frames.next(), { kind: 'unavailable', message: /lost the connection to the server/ });
  });
  return fc.assert(check, { seed: 1 });
});

test('a packet that fills its frames exactly is joined', async () => {
  const { frames } = echo();
  for (const size of [2 ** 24 - 1, 2 ** 24]) {
    const packet = Buffer.alloc(size, 'abc');
    frames.send(packet);
    await frames.next();
    await frames.join();
    assert.ok(frames.current.equals(packet));
  }
});

test('a reader that does not read holds the sender back', async () => {
  const { socket, frames } = echo();
  for (let i = 0; i < 100; i++) frames.send(Buffer.alloc(2 ** 16));
  await setImmediate();
  assert.ok(socket.writableLength > 2 ** 22);
  for (let i = 0; i < 100; i++) await frames.next();
});

test('silence is a passing failure', async () => {
  const { frames } = echo();
  frames.patienceMillis = 10;
  await assert.rejects(frames.next(), { kind: 'unavailable', message: /silent for 0.01 s/ });
});
