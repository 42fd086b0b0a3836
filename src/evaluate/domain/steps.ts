/** Thrown when an analysis has used up its steps. */
export class OutOfSteps extends Error {}

/**
 * The steps left to the running task. A step is about the work of evaluating one expression; operations on large values
 * pay by their size, so that the count bounds the time and yet is the same on every machine.
 */
export const budget = { left: Infinity }

export function spend(steps: number): void {
  if ((budget.left -= steps) < 0) throw new OutOfSteps()
}

/** Computes once, and spends as much on each later call, so that the cache does not change where a limit is met. */
export function atSameCost<Result>(compute: () => Result): () => Result {
  let done: { readonly result: Result; readonly steps: number } | undefined
  return () => {
    if (done) spend(done.steps)
    else {
      const before = budget.left
      done = { result: compute(), steps: before - budget.left || 0 }
    }
    return done.result
  }
}

/** Adds up the steps that one loop takes, over all the times that it is reached. */
export class Meter {
  private spent = 0
  private depth = 0
  private leftAtStart = 0

  constructor(private readonly limit: number) {}

  get isOver(): boolean {
    return this.exceeds(this.limit)
  }

  exceeds(steps: number): boolean {
    return this.spent + (this.depth ? this.leftAtStart - budget.left : 0) > steps
  }

  measure<Result>(body: () => Result): Result {
    if (!this.depth++) this.leftAtStart = budget.left
    try {
      return body()
    } finally {
      if (!--this.depth) this.spent += this.leftAtStart - budget.left
    }
  }
}
