import type { ToolRun } from "../../../evaluate/evaluator.js"
import type { View } from "../../../evaluate/view.js"
import type { Defect } from "../../../facts/tool.js"
import { ADD_DESCRIPTION, exclude, wrongShape, type Exclusion } from "../../tools/exclusions.js"
import type { Registration, ToolLoader } from "../../tools/loader.js"
import {
  A_STRING,
  missingPromise,
  nameOfKind,
  notCallable,
  rejectedResults,
  type ResultJudge,
} from "../../tools/results.js"
import { describeTool, has, isNothing, mayBe, textOf } from "../../tools/values.js"
import { inexpressibleParts, isZod3 } from "../../tools/zod.js"
import { readInput } from "./input.js"
import { optionOf } from "./plugins.js"

const NO_DESCRIPTION: Exclusion = {
  cause: "no-description",
  reason: "it has no `description`",
  advice: ADD_DESCRIPTION,
}

const ZOD_3 = wrongShape(
  "its `input` comes from zod 3, which OpenCode 2 cannot convert",
  "Depend on zod 4, and import it from `zod`.",
)

/** Hands a plugin's tool to the loader, unless OpenCode would refuse to register it. */
export function defineTool(loader: ToolLoader, registration: Registration, usesEffect: boolean): void {
  const { id, idSpan, value } = registration
  const input = readInput(value, idSpan)
  const why = input.schema && isZod3(loader, input.schema) ? ZOD_3 : whyRefused(registration)
  if (why) return exclude(loader, id, idSpan, value, why)
  const zod = value.get("input").schema()
  const failures = zod ? [...inexpressibleParts(zod, "OpenCode then skips the tool.")] : []
  for (const failure of failures) loader.fail(failure)
  if (failures.length > 0) return loader.withhold(id)
  const permission = optionOf(value, "permission")
  loader.add({
    ...registration,
    ...input,
    context: "opencode:call",
    permissionKey: permission && textOf(permission),
    judgeResults: (run) => [...notCallable(value, idSpan), ...judgeResults(run, value, usesEffect)],
  })
}

function whyRefused({ id, idSpan, value }: Registration): Exclusion | undefined {
  const { known, text } = describeTool(value, idSpan)
  if (known && text === undefined) return NO_DESCRIPTION
  const namespace = optionOf(value, "namespace")
  if (namespace && !/^[\w-]+(?:\.[\w-]+)*$/.test(textOf(namespace) ?? "valid"))
    return wrongShape(
      "its namespace is not valid",
      "Use only letters, digits, `_` and `-`, with dots between the parts.",
    )
  if (id === "execute" && optionOf(value, "codemode")?.constant() === false)
    return wrongShape("OpenCode keeps that name for its own tool", "Give the tool another name.")
  return undefined
}

function judgeResults(run: ToolRun, definition: View, usesEffect: boolean): Defect[] {
  const judge = judgeOf(definition)
  if (!usesEffect) return [...missingPromise(run), ...rejectedResults(run, judge)]
  return rejectedResults(run, (effect) => {
    const api = effect.api()
    // The generator inside `Effect.fn` returns the result itself.
    const value = api ? /^effect[./]Effect\.succeed\(\)$/.test(api.name) && api.earlierArguments[0]?.[0] : effect
    return value ? judge(value) : undefined
  })
}

function judgeOf(definition: View): ResultJudge {
  const declaresOutput = has(definition, "output") && !isNothing(definition.get("output"))
  const advice = declaresOutput
    ? "Return `{ output: value }` on every path."
    : "Return `{ content: text }` on every path."
  const rejected = (what: string): ReturnType<ResultJudge> => ({
    kind: what,
    message: `\`execute\` returns ${what}, so OpenCode 2 fails the call after the tool has done its work.`,
    advice,
  })
  return (value) => {
    const name = nameOfKind(value)
    if (name && (name === A_STRING || (value.kind !== "array" && value.kind !== "api"))) return rejected(name)
    if (!name && (value.kind !== "object" || value.isOpen())) return undefined
    if (declaresOutput) return has(value, "output") ? undefined : rejected("no `output` although the tool declares one")
    if (has(value, "output")) return definition.isOpen() ? undefined : rejected("`output` with no `output` schema")
    const content = value.get("content")
    if (has(value, "content") && (mayBe(content, "string") || mayBe(content, "array"))) return undefined
    const message = '`execute` returns no text as `content`, so the model gets the word "undefined" as the result.'
    return { kind: "no-content", message, advice }
  }
}
