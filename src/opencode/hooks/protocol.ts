import type { View } from "../../evaluate/view.js"
import type { Span } from "../../facts/source.js"
import type { Effect } from "../../facts/tool.js"

/** A function that a plugin hands to OpenCode, under whatever name. */
export interface RegisteredHook {
  readonly name: string
  readonly span: Span
  readonly value?: View
  /** Why OpenCode never calls it although its name is right, as a clause, and what to do about that. */
  readonly misplacement?: { readonly reason: string; readonly advice: string }
  /** It returns an Effect, which fails in a way of its own. */
  readonly usesEffect?: boolean
}

/** What a plugin's function does when OpenCode starts it. */
export interface Start {
  readonly file: string
  readonly effects: readonly Effect[]
}

/** How a hook is told of a tool call. All code here is JavaScript for a harness. */
export interface CallShape {
  /** The hook's parameters. It may change the last one. */
  parameters(properties: Properties): string[]
  /** The key that holds the arguments. */
  readonly key: string
  /** For messages: where the arguments are, and the parameter in which people look for them in vain. */
  readonly realPlace: string
  readonly decoyPlace: string
}

/** How one version of OpenCode calls hooks. */
export interface Protocol {
  readonly before: CallShape
  readonly after: CallShape
  /** The name that a before hook is told of, which may be any text that the model sends. */
  readonly toolName: string
  /** The key of the parameter under which an after hook replaces the result. */
  readonly resultKey: string
  /** The properties of that parameter that the model can fill, as with `echo`, each ending in a comma. */
  readonly sentResult: string
  /** Whether a new object in place of the arguments takes effect. Changing the old one always does. */
  readonly takesNewArguments: boolean
  /** The arguments of the built-in tools, first the one that the rules are matched against. */
  readonly argumentsOf: Readonly<Record<string, readonly string[]>>
  /** Why a hook of this name is never called, as a clause, and what to do about it. */
  whyDead(name: string): RegisteredHook["misplacement"]
  /** Statements that call a hook which is neither of the above, with all that the model controls in it. */
  otherCall(name: string): string
  /** Statements that tell a hook of a prompt. They end in `probe.passed(effect)`. Undefined if it hears of none. */
  promptCall(name: string, prompt: { agent: string; key: string; subject: string; action: string }): string | undefined
}

export const BEFORE = "tool.execute.before"
export const AFTER = "tool.execute.after"

export const ANY_ARGUMENTS = "{ ...host.args }"

/** Properties of a hook's parameters, each ending in a comma: the tool's name, its arguments, and what is not there. */
export interface Properties {
  readonly tool: string
  readonly real: string
  readonly decoy: string
}

/** Statements that make one call of a tool hook. They leave `args`, `changed` and `result` behind. */
export function callWith(shape: CallShape, args: string, properties: Properties): string {
  const parameters = shape.parameters(properties)
  return `const args = ${args}
    const changed = ${parameters.at(-1)}
    const result = await hook(${[...parameters.slice(0, -1), "changed"].join(", ")})`
}

export const toolCall = (shape: CallShape, tool: string, args: string): string =>
  callWith(shape, args, { tool: `tool: ${tool},`, real: `${shape.key}: args,`, decoy: "" })

/** A path that OpenCode has made absolute, so that it is never taken for an option. */
export const sentPath = (name: string): string => `"/" + ${sent(name)}`

/** Text of the model's in a harness. The name is what a message calls it. */
export const sent = (name: string): string => `String(sent[${JSON.stringify(name)}])`
