/** Seeded choices, so that a configuration can be made again from its number. */
export class Random {
  constructor(private state: number) {}

  /** From 0 up to, and not including, 1. */
  next() {
    this.state = (this.state + 0x9e3779b9) | 0
    const once = Math.imul(this.state ^ (this.state >>> 16), 0x21f0aaad)
    const twice = Math.imul(once ^ (once >>> 15), 0x735a2d97)
    return ((twice ^ (twice >>> 15)) >>> 0) / 2 ** 32
  }

  chance(probability: number) {
    return this.next() < probability
  }

  pick<T>(choices: readonly T[]) {
    return choices[Math.floor(this.next() * choices.length)]!
  }

  times<T>(least: number, most: number, make: () => T) {
    return Array.from({ length: least + Math.floor(this.next() * (most - least + 1)) }, make)
  }

  /** Each choice with the given probability, in a random order. */
  some<T>(choices: readonly T[], probability: number) {
    return choices
      .filter(() => this.chance(probability))
      .map((choice) => ({ choice, rank: this.next() }))
      .sort((a, b) => a.rank - b.rank)
      .map(({ choice }) => choice)
  }
}
