import { isAbsolute } from "node:path"
import { Resolver } from "../evaluate/modules/resolve.js"
import type { AnalysisSettings } from "../facts/settings.js"
import type { Files } from "../workspace/files.js"
import { importedScripts } from "../workspace/plugin-package.js"
import type { BaseCommit } from "./base-commit.js"

type Sanitizers = AnalysisSettings["sanitizers"]

/** The base's config vouches for a sanitizer as the base has it. Once its code changes, it is read like any other. */
export function trustedSanitizers(sanitizers: Sanitizers, files: Files, base: BaseCommit): Sanitizers {
  const resolver = new Resolver(files)
  return sanitizers.filter(({ module }) => {
    const target = isAbsolute(module) ? resolver.resolve(module, module) : "package"
    return typeof target !== "object" || ![...importedScripts(files, target.file)].some(base.isChanged)
  })
}
