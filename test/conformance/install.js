import { join } from "node:path"
import { installOnce } from "../support/isolated.js"
import releases from "./releases.json" with { type: "json" }

/** Installs the pinned release of one major version, once, and returns where it is. */
export function install(major) {
  const { version, packages } = releases[major]
  const binary = releases[major].binary.replace("ARCH", process.arch)
  const modules = installOnce(version, { [binary]: version, ...packages })
  return { version, modules, binary: join(modules, binary, "bin/opencode") }
}
