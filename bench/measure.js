// Times whole processes. The commands of one group take turns, so that a busy machine slows them alike.
import { spawnSync } from "node:child_process"
import { join } from "node:path"

const REPORT_MEMORY = join(import.meta.dirname, "report-memory.cjs")

/** The peak depends on when the garbage collector happens to run. */
const MEMORY_ROUNDS = 3

const median = (numbers) => numbers.toSorted((a, b) => a - b)[numbers.length >> 1]

function start({ args, cwd, env, status = 0 }, nodeFlags = []) {
  const options = {
    cwd,
    env: { ...process.env, ...env?.() },
    stdio: ["ignore", "ignore", "pipe", "pipe"],
    encoding: "utf8",
  }
  const began = performance.now()
  const result = spawnSync(process.execPath, [...nodeFlags, ...args], options)
  const time = performance.now() - began
  if (result.status !== status) throw new Error(`${args.join(" ")} ended with ${result.status}: ${result.stderr}`)
  return { time, memory: Number(result.output[3]) / 1024 }
}

/** The median wall time in ms and peak memory in MiB of each command, by its name. */
export function measure(commands, rounds) {
  const entries = Object.entries(commands)
  // The first pass fills the caches. Memory has runs of its own, as it needs a preload that would skew the time.
  for (const [, command] of entries) if (!command.isLong) start(command)
  const memories = entries.map(([, command]) =>
    median(Array.from({ length: MEMORY_ROUNDS }, () => start(command, ["--require", REPORT_MEMORY]).memory)),
  )
  const times = Array.from({ length: rounds }, () => entries.map(([, command]) => start(command).time))
  return Object.fromEntries(
    entries.map(([name], at) => [name, { time: median(times.map((row) => row[at])), memory: memories[at] }]),
  )
}
