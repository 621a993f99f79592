const MULTIPLIER = 0x5deece66dn;

/** The linear congruential generator that Java specifies for `java.util.Random`, so that a seed means what it does in Flink. */
export class JavaRandom {
  private state: bigint;

  constructor(seed: bigint) {
    this.state = BigInt.asUintN(48, seed ^ MULTIPLIER);
  }

  nextDouble(): number {
    return (this.bits(26) * 2 ** 27 + this.bits(27)) / 2 ** 53;
  }

  nextInt(bound: number): number {
    if ((bound & (bound - 1)) === 0) return Math.floor((this.bits(31) * bound) / 2 ** 31);
    for (;;) {
      const drawn = this.bits(31);
      // The last, partial run of `bound` values would favour the low ones.
      if (drawn - (drawn % bound) + bound <= 2 ** 31) return drawn % bound;
    }
  }

  private bits(count: number): number {
    this.state = BigInt.asUintN(48, this.state * MULTIPLIER + 11n);
    return Number(this.state >> BigInt(48 - count));
  }
}
