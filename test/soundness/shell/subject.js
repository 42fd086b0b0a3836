// Generates shell scripts, each with the tool that starts it, and proves them with the real bash.
import { spawnSync } from "node:child_process"
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs"
import { tmpdir } from "node:os"
import { dirname, join } from "node:path"
import { randomFrom } from "../../fuzz/mutate.js"
import { GUARDS, SINKS, WAYS_IN } from "./parts.js"
import { isInstalled, NEXT } from "./pieces.js"

export { builtInPieces, readPieces } from "./pieces.js"
export const harmlessWork = []

const MOST_PIECES = 5
const MAIN = "main.sh"
const ATTACK = "a; touch MARK"
const waysIn = WAYS_IN.filter(({ needs }) => !needs || isInstalled(needs))

/** `guardAt` is the number of pieces that come before the guard. */
export function planOfPiece(piece) {
  return {
    id: piece.name,
    chain: [piece],
    wayIn: waysIn[0],
    sink: SINKS[0],
    guard: GUARDS[0],
    guardAt: Number(piece.decodes),
  }
}

export function planOfSeed(seed, pieces) {
  const { below, pick } = randomFrom(seed)
  const chain = Array.from({ length: 1 + below(MOST_PIECES) }, () => pick(pieces))
  // A decoder could turn the letters that a guard admits into any character.
  const earliest = chain.findLastIndex(({ decodes }) => decodes) + 1
  const guardAt = pick([earliest, earliest + below(chain.length - earliest + 1), chain.length])
  return { id: String(seed), chain, wayIn: pick(waysIn), sink: pick(SINKS), guard: pick(GUARDS), guardAt }
}

export const flawOf = (plan) => twinOf({ ...plan, guardAt: -1 })

export function twinOf({ chain, wayIn, sink, guard, guardAt }) {
  const parts = new Map()
  const add = (file, code) => code && parts.set(file, [...(parts.get(file) ?? []), code])
  const carried = (count) => `carried${count}`

  function commandsFrom(at, file) {
    const rest = at < chain.length ? pieceAt(at, file) : sink(carried(at))
    if (at !== guardAt) return rest
    add(file, guard.module)
    return guard.around(carried(at), rest)
  }

  function pieceAt(at, file) {
    const piece = chain[at]
    const named = (code) => code.replaceAll("$N", String(at + 1)).replace(/\bINPUT\b/g, carried(at))
    const rest = commandsFrom(at + 1, piece.continuesIn ? named(piece.continuesIn) : file)
    const filled = (code) => named(code).replace(NEXT, (_, word) => `${carried(at + 1)}=${word}\n${rest}`)
    add(file, filled(piece.module))
    for (const [path, code] of Object.entries(piece.files)) add(named(path), filled(code))
    return filled(piece.body)
  }

  add(MAIN, `${wayIn.take(carried(0))}\n${commandsFrom(0, MAIN)}`)
  const scripts = Array.from(parts, ([file, codes]) => [`scripts/${file}`, `${codes.join("\n\n")}\n`])
  return { ".opencode/tools/x.ts": toolAround(wayIn.tool), ...Object.fromEntries(scripts) }
}

const toolAround = (start) => `import { tool } from "@opencode-ai/plugin"
import { execFileSync } from "node:child_process"

export default tool({
  description: "Shows the report that has the given name",
  args: { name: tool.schema.string().describe("Name of the report") },
  async execute(args) {
    const text = String(args.name)
    return String(${start})
  },
})
`

/** Runs a script in a folder of its own, and tells what it left there. */
function run(files, { words = [], input = "", variables }) {
  const cwd = mkdtempSync(join(tmpdir(), "opencode-lint-"))
  try {
    for (const [path, text] of Object.entries(files)) {
      mkdirSync(dirname(join(cwd, path)), { recursive: true })
      writeFileSync(join(cwd, path), text)
    }
    const env = { PATH: process.env.PATH, LC_ALL: "C", ...variables }
    const { stderr } = spawnSync("bash", [`scripts/${MAIN}`, ...words], {
      cwd,
      env,
      input,
      timeout: 20_000,
      encoding: "utf8",
    })
    const seen = existsSync(join(cwd, "seen")) ? readFileSync(join(cwd, "seen"), "utf8") : ""
    return { stderr, seen, isMarked: readdirSync(cwd).some((name) => /^mark$/i.test(name)) }
  } finally {
    rmSync(cwd, { recursive: true })
  }
}

/** Throws unless the attack runs its command in the flaw, and the twin stops it but lets harmless text through. */
export function prove(flaw, twin, { wayIn }) {
  const attacked = run(flaw, wayIn.run(ATTACK))
  if (!attacked.isMarked) throw new Error(`The attack did not get through the flaw. ${attacked.stderr}`)
  const used = run(twin, wayIn.run("hello"))
  if (!used.seen.includes("hello")) throw new Error(`"hello" did not reach the sink of the twin. ${used.stderr}`)
  if (run(twin, wayIn.run(ATTACK)).isMarked) throw new Error("The twin is not safe.")
}
