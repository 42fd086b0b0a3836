import { resolve } from "node:path"
import { Recorder } from "../../effects/recorder.js"
import type { View } from "../../evaluate/view.js"
import type { Interception } from "../../facts/hooks.js"
import type { Flow, Tool } from "../../facts/tool.js"
import { remember } from "../../util/remember.js"
import { expandTilde } from "../places.js"
import { textOf } from "../tools/values.js"
import { ANY_ARGUMENTS, sent, toolCall } from "./protocol.js"
import type { HookRunner, KnownHook } from "./runner.js"
import { isChanged } from "./signs.js"

/** A call as the guards see it. `input` is code for the argument that the rules are matched against. */
interface Call {
  readonly tool: string
  readonly input?: string
}

interface Result {
  readonly passes: boolean
  readonly mayThrow: boolean
  /** What that argument can be afterwards. Undefined stands for text that is not constant. */
  readonly inputs: readonly (string | undefined)[]
}

/** Asks the before hooks that can stop or change a call what they make of one. */
export class Guards {
  private readonly results = new Map<string, Result>()

  constructor(
    private readonly runner: HookRunner,
    private readonly hooks: readonly KnownHook[],
  ) {}

  intercept(tool: string, input: string): Interception {
    const isAny = input === "*" || this.keysOf(tool).length === 0
    const found: { -readonly [Key in keyof Interception]: Interception[Key] } = {}
    for (const hook of this.hooks) {
      const { span } = hook
      const current = found.rewrite?.input ?? input
      const spellings = isAny ? [undefined] : this.spellingsOf(tool, current).map((text) => JSON.stringify(text))
      const results = spellings.map((code) => this.try(hook, { tool, input: code }))
      if (results.every(({ passes }) => !passes))
        return {
          refusal: { span, certain: true, message: "This plugin's `tool.execute.before` hook throws for the call." },
        }
      if (results.some(({ mayThrow, passes }) => mayThrow || !passes))
        found.refusal ??= {
          span,
          certain: false,
          message: "This plugin's `tool.execute.before` hook refuses some such calls.",
        }
      const [changed, ...others] = isAny ? [current] : new Set(results[0]?.inputs)
      if (changed === current && others.length === 0) continue
      const message = "This plugin's `tool.execute.before` hook changes the input before the rules see it."
      found.rewrite = { span, message, input: others.length === 0 ? changed : undefined }
    }
    return found
  }

  refusesAll(tool: string, pattern: string): boolean {
    if (this.hooks.length === 0 || (pattern !== "*" && this.keysOf(tool).length === 0)) return false
    // As in a rule, a final ` *` also matches the bare command.
    const patterns = pattern.endsWith(" *") ? [pattern, pattern.slice(0, -2)] : [pattern]
    const inputs = patterns.map((text) =>
      text
        .split(/([*?]+)/)
        .map((piece, index) => (index % 2 === 0 ? JSON.stringify(piece) : sent(`piece ${index}`)))
        .join(" + "),
    )
    return inputs.every((input) => this.hooks.some((hook) => !this.try(hook, { tool, input }).passes))
  }

  /** The tool without the flows that no call gets past the hooks with. The others keep their rule and their wording. */
  narrow(tool: Tool, definition: View | undefined): Tool {
    const { behaviour, id, schema, schemaEnforced } = tool
    const hooks = behaviour.flows.length > 0 ? this.hooks.filter((hook) => this.concerns(hook, id)) : []
    if (hooks.length === 0 || !definition) return tool
    const { protocol, settings } = this.runner.setting
    const calls = hooks.map((_, index) => {
      const keep = protocol.takesNewArguments ? `given = changed.${protocol.before.key}` : ""
      return `{ const hook = hook${index}\n${toolCall(protocol.before, JSON.stringify(id), "given")}\n${keep} }`
    })
    const harness = {
      values: { tool: definition, ...Object.fromEntries(hooks.map(({ value }, index) => [`hook${index}`, value])) },
      body: `let given = sent\n${calls.join("\n")}\nreturn tool.execute(given, context)`,
      entry: { schema, schemaEnforced },
    }
    const recorder = new Recorder(tool.file, settings)
    const run = this.runner.run(harness, (call) => recorder.observe(call), hooks)
    if (run.gaps.length > 0) return tool
    const keyOf = ({ call: { span }, argument }: Flow): string => [span.file, span.start, argument].join()
    const left = new Set(recorder.finish(run).flows.map(keyOf))
    return { ...tool, behaviour: { ...behaviour, flows: behaviour.flows.filter((flow) => left.has(keyOf(flow))) } }
  }

  /** Whether a hook can stop or change any call of a tool. */
  private concerns(hook: KnownHook, tool: string): boolean {
    const { before } = this.runner.setting.protocol
    const body = `${toolCall(before, JSON.stringify(tool), ANY_ARGUMENTS)}\nprobe.passed(args, changed.${before.key})`
    let changes = false
    const { passes, throws, partial } = this.runner.try(hook, body, {
      passed: ({ arguments: [args, used] }) => void (changes ||= !args || isChanged(args) || !used?.is(args)),
    })
    return !partial && (changes || !passes || throws.length > 0)
  }

  /** The model chooses whether a path is relative, so a guard has to refuse both. */
  private spellingsOf(tool: string, input: string): string[] {
    const { opencode, layout } = this.runner.setting
    const isPath = opencode.builtIns.some(({ id, subject }) => id === tool && subject === "path")
    return isPath ? [input, resolve(layout.root, expandTilde(layout, input))] : [input]
  }

  /** A tool's arguments, first the one that an input stands for. There are none where that cannot be told. */
  private keysOf(tool: string): readonly string[] {
    const { argumentsOf } = this.runner.setting.protocol
    const custom = this.runner.toolset.tools.find(({ id }) => id === tool)
    if (!custom) return Object.hasOwn(argumentsOf, tool) ? (argumentsOf[tool] ?? []) : []
    const fields = [...(custom.schema?.fields?.keys() ?? [])]
    return fields.length === 1 ? fields : []
  }

  private try(hook: KnownHook, { tool, input }: Call): Result {
    return remember(this.results, JSON.stringify([hook.span, tool, input]), () => {
      const { before, takesNewArguments } = this.runner.setting.protocol
      const keys = this.keysOf(tool).map((key) => JSON.stringify(key))
      const fields = keys.map((key, index) => `${key}: ${(index === 0 && input) || `String(sent[${key}])`}`)
      const body = `${toolCall(before, JSON.stringify(tool), keys.length > 0 ? `{ ${fields.join(", ")} }` : "sent")}
        probe.passed(${takesNewArguments ? `changed.${before.key}` : "args"}[${keys[0] ?? '""'}])`
      const inputs: (string | undefined)[] = []
      const { passes, throws, partial } = this.runner.try(hook, body, {
        passed: ({ arguments: [value] }) => void inputs.push(...(value?.options().map(textOf) ?? [])),
      })
      return { passes, mayThrow: throws.length > 0 || partial, inputs }
    })
  }
}
