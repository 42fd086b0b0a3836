import { isBuiltin } from "node:module"
import { dirname, resolve } from "node:path"
import type { ApiCall, Evaluator, Import, Module } from "../../evaluate/evaluator.js"
import type { Resolver } from "../../evaluate/modules/resolve.js"
import type { Gap, Span } from "../../facts/source.js"
import type { Defect } from "../../facts/tool.js"
import { isIgnoredByGit } from "../../workspace/discovery.js"
import type { Manifests } from "./manifest.js"

const BUN_MODULES = /^(?:node:|bun(?::|$)|(?:ws|undici|node-fetch)$)/
const BUILD_FOLDER = /\/(?:dist|build|out)\//
const TEST_RUNNERS = new Set(["bun:test", "node:test", "vitest", "@jest/globals"])
const TEST_GLOBAL = /^(?:describe|test|it)(?:\.\w+)?$/
/** Any other unknown name may be one of Bun's globals. */
const OFTEN_FORGOTTEN = /^(?:tool|z|Plugin|Schema|Effect|fs|os|promisify)(?=\.|$)/
const NOT_IN_PLUGIN_PACKAGE = /^@opencode-ai\/plugin(?:$|\.(?:z|zod|schema)\.)/

/** How one version of OpenCode imports one sort of file. */
export interface Importer {
  /** The packages that it provides. */
  readonly supplies: readonly string[]
  /** A sentence on what a failed import does. */
  readonly consequence: string
}

/** A module and all that is imported with it. An import inside a `try` may fail, so it is followed only on request. */
export function importGraph(entry: Module, evaluator: Evaluator, { withGuarded = false } = {}): Module[] {
  const graph = new Map([[entry.file, entry]])
  for (const module of graph.values())
    for (const { target, guarded } of module.imports)
      if (typeof target === "object" && (withGuarded || !guarded)) graph.set(target.file, evaluator.load(target.file))
  return [...graph.values()]
}

export function isRuntimeModule(specifier: string): boolean {
  return isBuiltin(specifier) || BUN_MODULES.test(specifier)
}

export const isTestCall = ({ module, name }: ApiCall): boolean => module === "" && TEST_GLOBAL.test(name)

/** A call at the top level that throws, as the name that it starts with is not there. */
export function missingImport({ name, module, span }: ApiCall): Defect | undefined {
  const forgotten = module === "" && OFTEN_FORGOTTEN.exec(name)?.[0]
  if (forgotten) {
    const message = `\`${forgotten}\` is never imported, so this throws when the file is loaded.`
    return { kind: `undefined ${forgotten}`, span, message, advice: "Add the import." }
  }
  if (!NOT_IN_PLUGIN_PACKAGE.test(name)) return undefined
  return {
    kind: "plugin package",
    span,
    message: "`@opencode-ai/plugin` exports `tool` by name, and neither zod nor a default.",
    advice: 'Write `import { tool } from "@opencode-ai/plugin"`, and take zod from `tool.schema`.',
  }
}

export const withConsequence = (defect: Defect, { consequence }: Importer): Defect => ({
  ...defect,
  message: `${defect.message.replace(/\.$/, "")}; ${consequence}.`,
})

export function testRunnerImport(module: Module): Span | undefined {
  return module.imports.find(({ specifier, form }) => TEST_RUNNERS.has(specifier) && form !== "dynamic")?.span
}

export function testFileFailure(span: Span, { consequence }: Importer): Defect {
  return {
    kind: "test-file",
    span,
    message: `OpenCode imports this test file like any other in the folder, and tests throw outside their runner; ${consequence}.`,
    advice: "Move the file into a subfolder such as `__tests__/`, which OpenCode does not load.",
  }
}

export function* failuresOf(module: Module, importer: Importer, manifests: Manifests): Iterable<Defect> {
  const { failure, throws } = module
  const defects: Defect[] = []
  if (failure?.kind === "syntax") {
    const message = `Syntax error: ${failure.message.replace(/\.?$/, ".")}`
    defects.push({ kind: "syntax", span: failure.span, message, advice: "Correct the syntax." })
  }
  if (throws) {
    const advice = "Move the check that throws into `execute`."
    defects.push({ kind: "throw", span: throws, message: "This always throws when the file is imported.", advice })
  }
  for (const imported of module.imports) {
    const defect = imported.guarded ? undefined : importFailure(imported, importer, manifests)
    if (defect) defects.push(defect)
  }
  for (const defect of defects) yield withConsequence(defect, importer)
}

function importFailure(imported: Import, importer: Importer, manifests: Manifests): Defect | undefined {
  const { specifier, span, target, missingNames } = imported
  if (target === "missing") return missingFile(imported)
  if (missingNames.length > 0)
    return {
      kind: `names ${specifier}`,
      span,
      message: `\`${specifier}\` does not export ${missingNames.map((name) => `\`${name}\``).join(" or ")}.`,
      advice: "Import only names that it exports, and types with `import type`.",
    }
  return target === "package" && !isRuntimeModule(specifier) ? packageFailure(imported, importer, manifests) : undefined
}

function missingFile({ specifier, span }: Import): Defect {
  const missing = { kind: `missing ${specifier}`, span }
  if (!BUILD_FOLDER.test(specifier) && !isIgnoredByGit(resolve(dirname(span.file), specifier)))
    return {
      ...missing,
      message: `There is no file for the import \`${specifier}\`.`,
      advice: "Correct the path.",
    }
  return {
    ...missing,
    mild: true,
    message: `\`${specifier}\` is not in the repository, so the import fails until that file has been made.`,
    advice: "Import its source.",
  }
}

export function packageNameOf(specifier: string): string {
  const path = specifier.replace(/^.*\/node_modules\//, "")
  return path.split("/", path.startsWith("@") ? 2 : 1).join("/")
}

function packageFailure(imported: Import, { supplies }: Importer, manifests: Manifests): Defect | undefined {
  const { specifier, span, form } = imported
  const name = packageNameOf(specifier)
  if (name === "@opencode-ai/plugin" && form === "require")
    return {
      kind: "require",
      span,
      message: `\`${name}\` is an ES module, and \`require\` cannot load it.`,
      advice: `Write \`import { tool } from "${name}"\` and export the tool with \`export\`.`,
    }
  if (supplies.includes(name) || /^(?:#|data:|file:)/.test(name) || manifests.rangeOf(name, span.file)) return undefined
  return {
    kind: `package ${name}`,
    span,
    mild: true,
    message: `No \`package.json\` declares \`${name}\` and OpenCode does not supply it, so the import fails on a fresh checkout.`,
    advice: `Add \`${name}\` to the dependencies in \`.opencode/package.json\`, and commit that file.`,
  }
}

export function* gapsOf({ gaps, failure, imports, bundled }: Module, resolver: Resolver): Iterable<Gap> {
  yield* gaps
  if (bundled) {
    const { packages, span } = bundled
    const names = packages.slice(0, 3).map((name) => `\`${name}\``)
    const list =
      names.join(", ") + (packages.length > names.length ? ` and ${packages.length - names.length} more` : "")
    yield { span, extent: "value", message: `The packages bundled in this file were taken on trust, unread: ${list}.` }
  }
  if (failure?.kind === "gap") yield { span: failure.span, message: failure.message, extent: "file" }
  for (const { target, span, specifier } of imports) {
    const unread = target === "package" && resolver.whyUnread(specifier, span.file)
    if (unread) yield { span, extent: "file", message: unread }
    else if (target === "outside")
      yield { span, extent: "value", message: `\`${specifier}\` is outside the repository, so it was not read.` }
  }
}
