import { isAbsolute } from "node:path"
import { Resolver } from "../evaluate/modules/resolve.js"
import type { Layout } from "../facts/project.js"
import type { AnalysisSettings } from "../facts/settings.js"
import { filesOf } from "../workspace/discovery.js"
import type { BaseCommit } from "./base-commit.js"

type Sanitizers = AnalysisSettings["sanitizers"]

const SPECIFIER = /(?<=\b(?:from|import|require)[\s(]{0,9}["'`])[^"'`\n]+/g

/** The base's config vouches for a sanitizer as the base has it. Once its code changes, it is read like any other. */
export function trustedSanitizers(sanitizers: Sanitizers, layout: Layout, base: BaseCommit): Sanitizers {
  return sanitizers.filter(({ module }) => {
    if (!isAbsolute(module)) return true
    // An edit of an alias can lead an import to another file while every script stays as it was.
    const [now, before] = [scriptsOf(module, layout), base.within(() => scriptsOf(module, layout))]
    return now.join("\0") === before.join("\0") && !now.some(base.isChanged)
  })
}

/** A module's file and all that it imports from the project. The imports are found by their text. */
function scriptsOf(module: string, layout: Layout): string[] {
  const files = filesOf(layout)
  const resolver = new Resolver(files)
  const found = new Set<string>()
  const follow = (specifier: string, from: string): void => {
    const target = resolver.resolve(specifier, from)
    if (typeof target === "object") found.add(target.file)
  }
  follow(module, module)
  for (const file of found) {
    const content = files.read(file)
    for (const specifier of ("text" in content && content.text.match(SPECIFIER)) || []) follow(specifier, file)
  }
  return [...found]
}
