import { readFileSync } from "node:fs"
import { dirname, join } from "node:path"
import { Script } from "node:vm"
import { remember } from "../util/remember.js"
import { CodeCache } from "./code-cache.js"

interface Loaded {
  readonly exports: unknown
  readonly source: Buffer
  readonly script: Script
  /** Of the run that its cached code comes from, or -1 where it had none. */
  readonly workload: number
}

/** A `require` for the files in dist/ that starts them from compiled code, which takes half the time. */
export class Loader {
  private readonly cache = new CodeCache()
  private readonly loaded = new Map<string, Loaded>()

  load(file: string): unknown {
    return remember(this.loaded, file, () => this.run(file)).exports
  }

  /** Keeps the code that this run compiled, unless a run that did as much has left its own. */
  save(workload: number): void {
    for (const [file, { source, script, workload: saved }] of this.loaded) {
      if (workload > saved) this.cache.write(file, source, () => ({ data: script.createCachedData(), workload }))
    }
  }

  private run(file: string): Loaded {
    const source = readFileSync(file)
    const cached = this.cache.read(file, source)
    const code = `(function (exports, require, module, __filename, __dirname) {${source.toString()}\n})`
    const script = new Script(code, { filename: file, cachedData: cached?.data })
    const folder = dirname(file)
    const load = (id: string): unknown => (id.startsWith("./") ? this.load(join(folder, id)) : require(id))
    const module = { exports: {} }
    ;(script.runInThisContext() as (...parameters: unknown[]) => void)(module.exports, load, module, file, folder)
    const workload = cached && !script.cachedDataRejected ? cached.workload : -1
    return { exports: module.exports, source, script, workload }
  }
}
