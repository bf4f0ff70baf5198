const WARM_UP_ROUNDS = 15;

/** Seeded random numbers, by Doty-Humphrey's Small Fast Counting generator (sfc32). */
export class Rng {
  #a = 0;
  #b;
  #c;
  #counter = 1;

  constructor(seed) {
    this.#b = seed | 0;
    this.#c = Math.floor(seed / 2 ** 32) | 0;
    for (let round = 0; round < WARM_UP_ROUNDS; round++) this.random();
  }

  random() {
    const output = (this.#a + this.#b + this.#counter) | 0;
    this.#counter = (this.#counter + 1) | 0;
    this.#a = this.#b ^ (this.#b >>> 9);
    this.#b = (this.#c + (this.#c << 3)) | 0;
    this.#c = (((this.#c << 21) | (this.#c >>> 11)) + output) | 0;
    return (output >>> 0) / 2 ** 32;
  }

  below(limit) {
    return Math.floor(this.random() * limit);
  }

  choice(items) {
    if (!items.length) throw new RangeError("cannot choose from an empty list");
    return items[this.below(items.length)];
  }

  shuffled(items) {
    const copy = [...items];
    for (let last = copy.length - 1; last > 0; last--) {
      const other = this.below(last + 1);
      [copy[last], copy[other]] = [copy[other], copy[last]];
    }
    return copy;
  }
}
