// Vectors that behave like embeddings: overlapping topics in few dimensions, spread over many, with some noise.

const LATENT = 24;
const TOPICS = 200;

/** Roughly normal numbers, the same for the same seed. */
function noise(seed: number): () => number {
  let state = Math.imul(seed + 1, 0x9e3779b1);
  return () => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return ((state & 255) + ((state >>> 8) & 255) + ((state >>> 16) & 255) + (state >>> 24) - 510) / 147.8;
  };
}

/** All seeds draw from one distribution, so one seed can give a table's rows and another its queries. */
export function* embeddings(count: number, dimension: number, seed: number): Generator<Float32Array> {
  const shared = noise(1000);
  const topics = Float32Array.from({ length: TOPICS * LATENT }, shared);
  const spread = Float32Array.from({ length: dimension * LATENT }, () => shared() / Math.sqrt(LATENT));
  const next = noise(seed);
  const latent = new Float32Array(LATENT);
  for (let row = 0; row < count; row++) {
    const topic = Math.floor(Math.abs(next()) * 1e6) % TOPICS;
    for (let k = 0; k < LATENT; k++) latent[k] = topics[topic * LATENT + k]! + 0.8 * next();
    const vector = new Float32Array(dimension);
    for (let i = 0; i < dimension; i++) {
      let sum = 0.1 * next();
      for (let k = 0; k < LATENT; k++) sum += spread[i * LATENT + k]! * latent[k]!;
      vector[i] = sum;
    }
    yield vector;
  }
}

/** The share of the true neighbours that were found, over all queries. */
export function recallOf(found: readonly (readonly unknown[])[], exact: readonly (readonly unknown[])[]): number {
  return exact.flatMap((ids, query) => ids.filter((id) => found[query]!.includes(id))).length / exact.flat().length;
}
