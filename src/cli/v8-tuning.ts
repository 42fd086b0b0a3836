import { setFlagsFromString } from "node:v8"

const FLAGS = [
  // What loading makes lives long. V8 would conclude that the same code makes lasting values while tools run, too.
  "--no-allocation-site-pretenuring",
  // A run lasts seconds and has hundreds of warm functions, so each one is better optimised soon than deeply.
  "--max-inlined-bytecode-size-cumulative=150",
  "--no-turbo-inline-array-builtins",
  "--no-turbo-loop-peeling",
]

function setFlags(...flags: string[]): void {
  // Bun has the function, and no V8.
  if (!process.versions.bun) setFlagsFromString(flags.join(" "))
}

/** Changes only speed and memory. It must come before the code cache is read, which V8 ties to its flags. */
export const tuneV8 = (): void => setFlags(...FLAGS)

const MANY_PROJECTS = 50

/**
 * Each finished project leaves garbage, and V8 lets the heap grow fourfold before it collects that. After many, it may
 * only double. One large project would pay for that in time, as its heap is all in use.
 */
export function withTidyHeap<Result>(work: (afterProjects: (done: number) => void) => Result): Result {
  try {
    return work((done) => done === MANY_PROJECTS && setFlags("--heap-growing-percent=100"))
  } finally {
    // The code cache is saved later, under the flags that it will be read with.
    setFlags("--heap-growing-percent=0")
  }
}
