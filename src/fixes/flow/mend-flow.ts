import { ts } from "ts-morph"
import type { FlowIntent } from "../../facts/fix.js"
import type { Schema } from "../../facts/schema.js"
import type { Files } from "../../workspace/files.js"
import type { Script } from "../code/script.js"
import type { Fix } from "../fix.js"
import type { Helpers } from "../helpers/helpers.js"
import { EXEC } from "../shell/callee.js"
import { quoteValues } from "../shell/quote.js"
import { shellToArgv, TO_ARGV } from "../shell/shell-to-argv.js"
import { argvThroughHelper } from "../shell/through-helper.js"
import { mendSql } from "../sql/mend-sql.js"
import { openReadOnly } from "../sql/read-only.js"
import { spotsIn } from "./command.js"
import { importersOf, isScriptFile } from "./importers.js"
import { endOptions } from "./option.js"
import { Patch } from "./patch.js"
import { containPath } from "./path.js"
import { Slice } from "./slice.js"
import { mendUrl } from "./url.js"
import { replaceGuard } from "./weak-guard.js"

/** What the fixes of one project's flows share. */
export interface Workshop {
  readonly files: Files
  readonly helpers: Helpers
  /** `execute` gets OpenCode's context, with the worktree, as its second argument. */
  readonly hasContext: boolean
  scriptAt(file: string): Script | undefined
}

/** Writes the fix that removes a flow's flaw, or nothing where the code is not plain enough for that. */
export function mendFlow(
  { remedy, flow, owner, othersWrite = false }: FlowIntent,
  workshop: Workshop,
): Fix | undefined {
  const entry = "id" in owner ? owner.executeSpan : owner.span
  const spans = [flow.call, flow.effect, ...flow.trace, ...(flow.guard ? [flow.guard] : [])].map(({ span }) => span)
  const files = [...new Set([...spans, ...(entry ? [entry] : [])].map(({ file }) => file))]
  const scripts = files.map((file) => (isScriptFile(file) ? workshop.scriptAt(file) : undefined))
  if (!scripts.every((script) => script !== undefined)) return undefined
  const sink = scripts[0]?.find(flow.call.span, ts.isCallLikeExpression)
  if (!sink) return undefined

  const fields = "id" in owner ? owner.schema?.fields?.keys() : undefined
  const slice = new Slice(flow, entry, scripts, new Set(fields))
  const schema = "id" in owner ? schemaOf(flow.argument, owner.schema) : undefined
  const patch = (): Patch => new Patch(slice, schema, "id" in owner && workshop.hasContext, workshop.helpers)
  switch (remedy) {
    case "no-shell":
      return keepShellOut(sink, patch(), workshop)
    case "end-options":
      return endOptions(sink, patch())
    case "contain-path": {
      const uses = owner.behaviour.flows.filter(({ sink, argument }) => sink === "path" && argument === flow.argument)
      const isUsedOften = uses.some(({ call }) => call.span.start !== flow.call.span.start)
      return replaceGuard(patch()) ?? containPath(sink, isUsedOften, patch())
    }
    case "fix-url":
      return (flow.hazard.kind === "host" ? replaceGuard(patch()) : undefined) ?? mendUrl(sink, patch())
    case "bind-sql":
      return mendSql(sink, patch)
    case "read-only":
      return openReadOnly(sink, othersWrite, patch())
  }
}

const schemaOf = (argument: string, schema: Schema | undefined): Schema | undefined =>
  argument
    .split(/\.|(?=\[\])/)
    .reduce((outer, key) => (key === "[]" ? outer?.members?.[0] : outer?.fields?.get(key)), schema)

/** An argument array where the line is one plain command, and else quoting. */
function keepShellOut(sink: ts.CallLikeExpression, patch: Patch, { files, scriptAt }: Workshop): Fix | undefined {
  const { slice } = patch
  const { call, hazard } = slice.flow
  const script = slice.scriptOf(sink)
  const isSimple = hazard.kind === "shell-text" && hazard.program && !hazard.compound && hazard.via !== "ssh"
  const direct = isSimple ? shellToArgv(call.span, call.api, script) : undefined
  if (direct) return direct

  const importers = (name: string): Script[] | undefined => {
    const scripts = importersOf(script.file, name, files)?.map(scriptAt)
    return scripts?.every((each) => each !== undefined) ? scripts : undefined
  }
  const isExec = isSimple && EXEC.test(call.api) && ts.isCallExpression(sink)
  const edits = isExec ? argvThroughHelper(sink, script, importers) : undefined
  if (edits) return patch.add(...edits) && patch.finish(TO_ARGV, `names of ${script.file}:${script.tree.end}`)
  const spots = spotsIn(sink, slice)
  return spots && quoteValues(spots, patch) ? patch.finish("Quote the value for the shell") : undefined
}
