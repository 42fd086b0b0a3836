// Runs a generated project in a context of its own. Its `child_process` is a stub, so no command is ever started.
import { transform } from "esbuild"
import { EventEmitter } from "node:events"
import { posix } from "node:path"
import { compileFunction, createContext, runInContext } from "node:vm"
import { createClock } from "./clock.js"

/** These modules and globals only compute. A program gets nothing that reaches the disk or the network. */
const MODULES =
  `assert async_hooks buffer crypto events path querystring readline stream stream/consumers stream/promises
  string_decoder url util zlib`.split(/\s+/)
const GLOBALS = `AbortController Blob Buffer CustomEvent Event EventTarget File FormData Headers ReadableStream Request
  Response TextDecoder TextEncoder TransformStream URL URLSearchParams WritableStream atob btoa queueMicrotask
  structuredClone`.split(/\s+/)

/** A new context of Node 20 lacks the symbols of `using`. */
const PRELUDE = `Symbol.dispose ??= Symbol("dispose"); Symbol.asyncDispose ??= Symbol("asyncDispose")`

/** Stands for `tool.schema`, whose every member and call gives a schema again. */
const schema = new Proxy(() => {}, { get: () => schema, apply: () => schema })
const plugin = { tool: Object.assign((definition) => definition, { schema }) }

/** Turns each file into CommonJS. */
export async function compile(files) {
  const options = { format: "cjs", target: "node20", supported: { "dynamic-import": false } }
  const compiled = Object.entries(files).map(async ([path, text]) => {
    const { code } = await transform(text, { ...options, loader: path.endsWith(".json") ? "json" : "ts" })
    return [path, code]
  })
  return new Map(await Promise.all(compiled))
}

/** Loads a compiled project. `commands` gathers what its tools would have started, and `shellLines` the shell's part of each. */
export function start(compiled) {
  const commands = []
  const shellLines = []
  const record = (...args) => {
    const words = args.flat().filter((word) => typeof word === "string")
    commands.push(words.join(" "))
    shellLines.push(words.at(-1))
    return ""
  }
  const clock = createClock()
  const load = loaderOf(compiled, contextWith(clock), {
    "@opencode-ai/plugin": plugin,
    child_process: { exec: record, execSync: record, spawn: record, spawnSync: record },
    "timers/promises": clock.promises,
  })
  const toolFiles = [...compiled.keys()].filter((path) => path.startsWith(".opencode/tools/"))
  const tools = toolFiles.flatMap((path) => Object.values(load(path)))

  /** Calls each tool once, and returns what was thrown, also by code that the tool did not wait for. */
  async function callTools(name, args = { name }) {
    const errors = []
    const keep = (error) => errors.push(error)
    process.on("unhandledRejection", keep)
    for (const tool of tools) {
      Promise.resolve(tool.execute(structuredClone(args), {})).catch(keep)
      await clock.runUntilIdle().catch(keep)
    }
    process.off("unhandledRejection", keep)
    return errors
  }
  return { commands, shellLines, callTools }
}

function contextWith({ timers }) {
  const context = createContext({
    ...Object.fromEntries(GLOBALS.map((name) => [name, globalThis[name]])),
    ...timers,
    console: { log() {}, warn() {}, error() {} },
    process: Object.assign(new EventEmitter(), {
      env: {},
      argv: [],
      cwd: () => "/project",
      nextTick: process.nextTick,
    }),
  })
  runInContext(PRELUDE, context)
  return context
}

function loaderOf(compiled, parsingContext, stubs) {
  const modules = new Map()

  function requireFrom(path, specifier) {
    const name = specifier.replace(/^node:/, "")
    if (name in stubs) return stubs[name]
    if (MODULES.includes(name)) return process.getBuiltinModule(name)
    const target = posix.join(posix.dirname(path), specifier)
    const file = [target, `${target}.ts`].find((candidate) => compiled.has(candidate))
    if (!file) throw new Error(`A piece cannot import ${specifier}.`)
    return load(file)
  }

  function load(path) {
    if (!modules.has(path)) {
      const module = { exports: {} }
      modules.set(path, module)
      const run = compileFunction(compiled.get(path), ["module", "exports", "require"], { parsingContext })
      run(module, module.exports, (specifier) => requireFrom(path, specifier))
    }
    return modules.get(path).exports
  }
  return load
}
