import { setFlagsFromString } from "node:v8"

const FLAGS = [
  // What loading makes lives long. V8 would conclude that the same code makes lasting values while tools run, too.
  "--no-allocation-site-pretenuring",
  // A run lasts seconds and has hundreds of warm functions, so each one is better optimised soon than deeply.
  "--max-inlined-bytecode-size-cumulative=150",
  "--no-turbo-inline-array-builtins",
  "--no-turbo-loop-peeling",
  // Each finished run leaves garbage, and V8 would let the heap grow fourfold before it collects that.
  "--heap-growing-percent=60",
]

/** Changes only speed and memory. It must come before the code cache is read, which V8 ties to its flags. */
export function tuneV8(): void {
  // Bun has the function, and no V8.
  if (!process.versions.bun) setFlagsFromString(FLAGS.join(" "))
}
