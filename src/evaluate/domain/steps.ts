/** Thrown when an analysis has used up its steps. */
export class OutOfSteps extends Error {}

/**
 * The steps left to the running task. A step is about the work of evaluating one expression; operations on large values
 * pay by their size, so that the count bounds the time and yet is the same on every machine.
 */
export const budget = { left: Infinity, hurryAt: 0 }

export function spend(steps: number): void {
  if ((budget.left -= steps) < 0) throw new OutOfSteps()
}

/** A long task settles for a rougher look at what it has seen before. */
export const pace = (): "usual" | "hurried" => (budget.left < budget.hurryAt ? "hurried" : "usual")

/** Computes once, and spends as much on each later call, so that no budget depends on what was analysed before. */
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
