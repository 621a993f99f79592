import { after } from 'node:test';
import { Engine } from '../../src/engine/engine.ts';

/** The engine of this test file, closed after its last test. Use it through `engine.withWork`. */
export const engine = new Engine();
after(() => engine.close());
