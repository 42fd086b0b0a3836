import { vi } from "vitest"
import { Workspace } from "../../src/engine/workspace.js"
import type { PermissionRule } from "../../src/facts/permissions.js"
import type { Project } from "../../src/facts/project.js"
import type { RealRule } from "./harness/driver.js"
import type { Major, RealProject } from "./harness/index.js"

/** What the linter makes of a project that the real OpenCode has open, with the same home folder. */
export function analyse(real: RealProject, major: Major, home: string): Project {
  vi.stubEnv("HOME", home)
  vi.stubEnv("XDG_CONFIG_HOME", `${home}/.config`)
  const workspace = new Workspace({ cwd: real.directory, opencode: major, global: true })
  return workspace.analyse({ ...workspace.projectAt("."), root: real.directory }).versions[0]
}

/** Each agent's rules as lines of text. The home folder is written `~`, and OpenCode's own temporary folder is cut. */
export function rulesAsText(agents: Record<string, readonly (RealRule | PermissionRule)[]>, home: string) {
  const line = ({ key, pattern, action }: RealRule) =>
    `${key} ${pattern
      .replace(home, "~")
      .replace("$HOME", "~")
      .replace(/.*\/opencode\/\*$/, "<temp>")} ${action}`
  return Object.fromEntries(Object.entries(agents).map(([name, rules]) => [name, rules.map(line)]))
}
