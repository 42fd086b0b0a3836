// Lints mutated fixtures, and fails on a crash or a hang. `--from 17 --inputs 1` repeats input 17.
import { once } from "node:events"
import { join } from "node:path"
import { parseArgs } from "node:util"
import { Worker } from "node:worker_threads"
import { inputNumbered } from "./inputs.js"

const HANG_SECONDS = 60
const HEAP_MIB = 1024

const options = { inputs: { type: "string", default: "500" }, from: { type: "string", default: "0" } }
const { inputs, from } = parseArgs({ options }).values

const newWorker = () =>
  new Worker(join(import.meta.dirname, "worker.js"), {
    resourceLimits: { maxOldGenerationSizeMb: HEAP_MIB, stackSizeMb: 1 },
  })
let worker = newWorker()

async function faultOf(input) {
  worker.postMessage(input)
  try {
    const [fault] = await once(worker, "message", { signal: AbortSignal.timeout(HANG_SECONDS * 1000) })
    return fault
  } catch (error) {
    await worker.terminate()
    worker = newWorker()
    return error.name === "AbortError" ? `No answer in ${HANG_SECONDS} s` : error.message
  }
}

const counts = new Map()
let faults = 0
for (let number = Number(from); number < Number(from) + Number(inputs); number++) {
  const input = inputNumbered(number)
  counts.set(input.target, (counts.get(input.target) ?? 0) + 1)
  const fault = await faultOf(input)
  if (!fault) continue
  faults++
  console.log(`Input ${number}: ${fault}${inputs === "1" ? `\n${input.path}\n${input.text}` : ""}`)
}
await worker.terminate()
console.log(
  `${faults} faults in ${Array.from(counts, ([target, count]) => `${count} inputs for the ${target}`).join(", ")}`,
)
process.exitCode = faults > 0 ? 1 : 0
