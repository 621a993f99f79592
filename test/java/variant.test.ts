import { test } from 'node:test';
import { needsJava } from '../support/java.ts';
import { onPaimon2 } from '../support/paimon-2.ts';
import { takeTurnsOnVariants } from '../support/variant-turns.ts';
import { shreddingSchema } from '../support/variants.ts';

test("Paimon 2 and Lochan read each other's variants, plain and shredded", needsJava, () =>
  takeTurnsOnVariants(async ({ lake, warehouse, tables }) => {
    // Java's own inference fails on blank keys and on long integers that end in 0.
    const shape = { a: 'DECIMAL(18, 2)', b: [{ a: 'INT' }], metadata: 'DOUBLE', value: 'VARIANT' };
    await lake.query(`ALTER TABLE inferred SET ('variant.shreddingSchema' = ${shreddingSchema(shape)})`);
    return onPaimon2('VariantTurn.java', [warehouse, ...tables]);
  }),
);
