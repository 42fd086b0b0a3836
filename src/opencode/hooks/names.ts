import type { Defect } from "../../facts/tool.js"
import { toolPrefixOf } from "../config/extensions.js"
import { ANY_ARGUMENTS, toolCall, type CallShape } from "./protocol.js"
import type { HookRunner, KnownHook } from "./runner.js"
import { isChanged, isUntouched } from "./signs.js"

// A hook that was written for another client or version waits for names that never come. It is called once with the
// name that it expects and once with the real one, and is at fault if it acts only on the first.

const NO_TOOL = "another_tool"
const MOST_NAMES = 12
/** What other clients and versions call an argument. */
const OTHER_SPELLINGS: Readonly<Record<string, readonly string[]>> = {
  command: ["cmd"],
  filePath: ["file_path", "path", "filepath", "file"],
  path: ["filePath", "file_path", "filepath", "file"],
}
/** What other clients call a tool, each with its name on 1.x. */
const OTHER_TOOLS: Readonly<Record<string, string>> = {
  read_file: "read",
  write_file: "write",
  edit_file: "edit",
  execute_command: "bash",
  run_shell_command: "bash",
  run_terminal_cmd: "bash",
  web_fetch: "webfetch",
}

interface Acts {
  readonly deeds: ReadonlySet<string>
  readonly throws: number
}

/** A name as a string, or as an alternative of a regular expression. */
const quoted = (names: string): RegExp =>
  new RegExp(String.raw`(?<=["'\`|^]|\^\((?:\?:)?|/\(?)(?:${names})(?=["'\`|$]|\)[$/]|/i?\.test)`, "g")

const objectWith = (keys: readonly string[]): string =>
  `{ ${keys.map((key) => `${key}: host.args.${key}`).join(", ")} }`

export function judgeNames(runner: HookRunner, hook: KnownHook, shape: CallShape, isBefore: boolean): Defect[] {
  const { protocol } = runner.setting
  const known = new Map<string, Acts>()
  const acts = (tool: string, args = ANY_ARGUMENTS): Acts => {
    const key = `${tool} ${args}`
    const earlier = known.get(key)
    if (earlier) return earlier
    let changes = false
    const body = `${toolCall(shape, JSON.stringify(tool), args)}\nprobe.passed(args, changed.${protocol.resultKey} ?? host.none)`
    const { deeds, throws } = runner.try(hook, body, {
      passed: ({ arguments: [given, result] }) =>
        void (changes ||= given !== undefined && result !== undefined && (isChanged(given) || !isUntouched(result))),
    })
    const found = { deeds: new Set([...deeds, ...(changes ? ["changes"] : [])]), throws: throws.length }
    known.set(key, found)
    return found
  }
  const faults = [
    ...wrongToolNames(runner, hook, acts, isBefore),
    ...(isBefore ? wrongArguments(runner, hook, acts) : []),
  ]
  return runner.isExhausted(hook) ? [] : faults.slice(0, 1)
}

type Try = (tool: string, args?: string) => Acts

/** The names in the code that no tool has here, each with the one that was meant. */
function foreignNames(runner: HookRunner, near?: KnownHook): [written: string, meant: string][] {
  const { opencode } = runner.setting
  const ids = [...opencode.builtIns, ...runner.toolset.tools].map(({ id }) => id)
  const usual = opencode.builtIns.filter(({ conditional }) => !conditional).map(({ id }) => id)
  const names = [...usual, ...Object.keys(opencode.renamedTools), ...Object.keys(OTHER_TOOLS)]
  const pattern = quoted(`${names.join("|")}|mcp__[\\w-]+__[\\w-]+`)
  return runner.mentions(new RegExp(pattern.source, "gi"), near).flatMap((written): [string, string][] => {
    const [, server, tool] = /^mcp__(.+?)__(.+)$/.exec(written) ?? []
    const lower = OTHER_TOOLS[written.toLowerCase()] ?? written.toLowerCase()
    const meant = server ? `${toolPrefixOf(server)}${tool}` : (opencode.renamedTools[lower] ?? lower)
    return ids.includes(written) || (!server && !usual.includes(meant)) ? [] : [[written, meant]]
  })
}

function* wrongToolNames(runner: HookRunner, hook: KnownHook, acts: Try, isBefore: boolean): Iterable<Defect> {
  const isSpecial = (tool: string): boolean => [...acts(tool).deeds].some((deed) => !acts(NO_TOOL).deeds.has(deed))
  for (const [written, meant] of foreignNames(runner, isBefore ? undefined : hook).slice(0, MOST_NAMES)) {
    if (!isSpecial(written) || isSpecial(meant)) continue
    const isGuard = isBefore && acts(written).throws > acts(NO_TOOL).throws
    yield {
      span: runner.find(hook, quoted(written)) ?? hook.span,
      kind: `${hook.name} tool ${written}`,
      mild: !isGuard,
      message: `The hook waits for the tool \`${written}\`, which ${runner.setting.opencode.name} calls \`${meant}\`, so ${isGuard ? "the guard never fires" : "it never acts on those calls"}.`,
      advice: `Test for \`${meant}\`.`,
    }
  }
}

function* wrongArguments(runner: HookRunner, hook: KnownHook, acts: Try): Iterable<Defect> {
  const { protocol, opencode } = runner.setting
  const tools = Object.entries(protocol.argumentsOf).filter(([id]) => !runner.toolset.tools.some((it) => it.id === id))
  for (const [tool, keys] of tools) {
    const [meant = ""] = keys
    for (const written of OTHER_SPELLINGS[meant] ?? []) {
      if (runner.mentions(new RegExp(String.raw`\b${written}\b`, "g")).length === 0) continue
      const imagined = objectWith([...keys, written])
      if (acts(tool, objectWith(keys)).throws > 0 || acts(tool, imagined).throws === 0) continue
      // A check of every tool's `path` was not written for this tool, as long as some tool has that argument.
      const isGeneral = acts(NO_TOOL, imagined).throws > 0
      if (isGeneral && tools.some(([id, own]) => acts(id, objectWith(own)).throws > 0)) continue
      yield {
        span: runner.find(hook, new RegExp(String.raw`\b${written}\b`)) ?? hook.span,
        kind: `${hook.name} argument ${written}`,
        message: `The hook checks the argument \`${written}\` of \`${tool}\`, which ${opencode.name} calls \`${meant}\`, so the guard never fires.`,
        advice: `Read \`${meant}\`.`,
      }
    }
  }
}
