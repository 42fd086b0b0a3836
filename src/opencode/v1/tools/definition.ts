import { basename } from "node:path"
import type { View } from "../../../evaluate/view.js"
import type { Schema } from "../../../facts/schema.js"
import type { Span } from "../../../facts/source.js"
import type { Defect } from "../../../facts/tool.js"
import { ancestry } from "../../../workspace/paths.js"
import type { Registration, ToolLoader } from "../../tools/loader.js"
import {
  A_STRING,
  missingPromise,
  nameOfKind,
  notCallable,
  rejectedResults,
  type ResultJudge,
} from "../../tools/results.js"
import { argumentsKeyOf, has, keySpan, mayBe } from "../../tools/values.js"
import { inexpressibleParts, isZod3 } from "../../tools/zod.js"
import { readArguments, renameToArgs } from "./arguments.js"

export const EVERY_PROMPT_FAILS = "OpenCode then fails every prompt, whichever tool it needs"

/** `@opencode-ai/plugin`, which OpenCode installs in each config folder, and its dependencies. */
export const SUPPLIED_PACKAGES = ["@opencode-ai/plugin", "@opencode-ai/sdk", "@ai-sdk/provider", "effect", "zod"]

/** Hands a tool of a file or of a plugin to the loader. */
export function defineTool(loader: ToolLoader, registration: Registration): void {
  const { id, idSpan, file, source, value } = registration
  const schemaSpan = value.placeOf("args")?.value
  // The zod 4 that OpenCode installs in a config folder hides any zod that is declared further up.
  const isOldZod = (schema: Schema): boolean => isZod3(loader, schema, configFolderOf)
  const { schema, defect } = readArguments(value.get("args"), schemaSpan ?? idSpan, isOldZod)
  if (schema && !defect && schema.library !== "json-schema")
    for (const failure of inexpressibleParts(schema, EVERY_PROMPT_FAILS)) loader.fail(failure)
  loader.add({
    id,
    idSpan,
    file,
    source,
    value,
    schema,
    schemaSpan,
    schemaEnforced: false,
    schemaDefect: defect ?? misnamedArguments(value, idSpan),
    judgeResults: (run) => [...notCallable(value, idSpan), ...missingPromise(run), ...rejectedResults(run, judge)],
  })
}

const configFolderOf = (file: string): string | undefined =>
  ancestry(file).find((folder) => basename(folder) === ".opencode")

/** Unlike a file's tool, a plugin's is offered even with no `args`. */
function misnamedArguments(definition: View, fallback: Span): Defect | undefined {
  const key = argumentsKeyOf(definition)
  if (key === undefined || key === "args" || definition.isOpen()) return undefined
  const message = `OpenCode reads \`args\`, not \`${key}\`, so the model is told that the tool takes no arguments.`
  return { kind: "misnamed", span: keySpan(definition, key, fallback), message, ...renameToArgs(definition, key) }
}

const judge: ResultJudge = (value) => {
  const what = value.kind === "object" ? wrongObject(value) : nameOfKind(value)
  if (!what || what === A_STRING) return undefined
  return {
    kind: what,
    message: `\`execute\` returns ${what}, so OpenCode fails the call after the tool has done its work.`,
    advice: "Return a string on every path, such as `JSON.stringify(value)`.",
  }
}

function wrongObject(result: View): string | undefined {
  if (!has(result, "output")) return result.isOpen() ? undefined : "an object with no `output`"
  return mayBe(result.get("output"), "string") ? undefined : "an object whose `output` is not a string"
}
