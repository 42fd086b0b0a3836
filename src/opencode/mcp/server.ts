import type { Module } from "../../evaluate/evaluator.js"
import { Resolver } from "../../evaluate/modules/resolve.js"
import type { AnalysisSettings } from "../../facts/settings.js"
import type { Gap } from "../../facts/source.js"
import type { Toolset } from "../../facts/tool.js"
import type { Files } from "../../workspace/files.js"
import { showsServerCode } from "../../workspace/server-package.js"
import { HarnessFiles, isInHarness } from "../hooks/harness.js"
import { gapsOf } from "../tools/load-failures.js"
import { asSentence, mergeGaps } from "../tools/loader.js"
import type { ServerEntry } from "./entries.js"
import { offersOf } from "./offers.js"
import { Startup } from "./startup.js"
import { toolsOf } from "./tools.js"

export interface ServerAnalysis extends Pick<Toolset, "files" | "tools" | "literals" | "gaps"> {
  /** It has no tools but those in `tools`. */
  readonly isListed: boolean
}

/** A server is a process of its own, so it gets an evaluator of its own. */
export function analyseServer(
  server: ServerEntry,
  disk: Files,
  root: string,
  settings: AnalysisSettings,
): ServerAnalysis {
  if (!disk.kind(server.file)) {
    const message = `The MCP server \`${server.name}\` has not been built and its source was not found, so its tools were not checked.`
    return {
      files: [],
      tools: [],
      literals: [],
      gaps: [{ span: server.span, extent: "value", message }],
      isListed: false,
    }
  }
  settings.onFile?.(server.file)
  const files = new HarnessFiles(disk, root)
  const startup = new Startup(server.file, files, settings)
  startup.run()
  const offers = offersOf(startup.registrations, startup.harness)
  const { tools, gaps } = toolsOf(server, offers, startup.evaluator, settings)
  const { modules } = startup
  const resolver = new Resolver(files)
  const started = startup.gaps.map((gap) => (isInHarness(gap.span) ? { ...gap, span: server.span } : gap))
  const lost = [...started, ...modules.flatMap((module) => lostIn(module, resolver))]
  if (
    tools.length === 0 &&
    lost.length === 0 &&
    (!server.isConfigured || modules.some((it) => mayServeTools(it, files)))
  ) {
    const message = `No tools were found in the MCP server \`${server.name}\`, so any that it has were not checked.`
    lost.push({ span: server.span, extent: "value", message })
  }
  return {
    files: modules.map(({ file }) => file),
    tools,
    literals: modules.flatMap(({ literals }) => literals),
    gaps: mergeGaps([...lost, ...gaps].map(asSentence)),
    isListed: tools.length > 0 && lost.length === 0 && offers.every(({ name }) => name !== undefined),
  }
}

/** The packages in a bundle are no more of a gap than those that a server imports. */
function lostIn(module: Module, resolver: Resolver): Gap[] {
  const { failure, imports } = module
  const broken =
    failure?.kind === "syntax" ? [{ ...failure, message: `it has a syntax error (${failure.message})` }] : []
  const missing = imports.filter(({ target, guarded }) => target === "missing" && !guarded)
  return [
    ...gapsOf({ ...module, bundled: undefined }, resolver),
    ...broken.map(({ span, message }): Gap => ({ span, message, extent: "file" })),
    ...missing.map(({ span, specifier }): Gap => {
      return { span, extent: "value", message: `There is no file for the import \`${specifier}\`, so it was not read.` }
    }),
  ]
}

/** A script that shows nothing of the protocol only starts some other program, whose tools stay unknown. */
function mayServeTools({ file, imports }: Module, files: Files): boolean {
  const content = files.read(file)
  return (
    imports.some(({ specifier }) => /^[^.].*(?:mcp|modelcontextprotocol)|^mcp/.test(specifier)) ||
    ("text" in content && showsServerCode(content.text))
  )
}
