import { describe, it } from "vitest"
import type { FileMap } from "../support/index.js"
import { branchWith, CONFIG, expectError, expectPass, HOOK, IGNORE_VENDOR, json, NEW_TOOL, reExport } from "./change.js"
import { FLAWED, SAFE, TOOL } from "./repository.js"

describe.skipIf(process.platform === "win32").each(["", "--base main"])("with the flags '%s'", (flags) => {
  it.each<[string, FileMap]>([
    ["a tool", { "vendor/a.ts": FLAWED, [NEW_TOOL]: reExport("../../vendor/a") }],
    ["a hook", { "vendor/a.ts": HOOK, ".opencode/plugins/a.ts": 'export * from "../../vendor/a"\n' }],
  ])("`ignore` does not hide the flaw of %s whose own file is not ignored", (_, files) => {
    expectError(branchWith({ base: IGNORE_VENDOR, files }), "shell-injection", flags)
  })

  it("`ignore` hides an old copy of a tool that nothing imports", () => {
    const base = { [CONFIG]: json({ ignore: ["tool"] }) }
    const files = { ".opencode/tool/log.ts": FLAWED, ".opencode/tool/a/log.ts": FLAWED }
    expectPass(branchWith({ base, files }), `${flags} --rule duplicate-tool-id=off`)
  })

  it("`ignore` hides it where the tool's own file is ignored too", () => {
    const base = { [CONFIG]: json({ ignore: ["vendor", "new.ts"] }) }
    expectPass(branchWith({ base, files: { "vendor/a.ts": FLAWED, [NEW_TOOL]: reExport("../../vendor/a") } }), flags)
  })

  it.each<[string, FileMap]>([
    ["a re-export", { [NEW_TOOL]: reExport("../../node_modules/a/b.ts") }],
    ["a call of import()", { [TOOL]: SAFE.replace("return ", 'await import("../../node_modules/a/b.ts")\nreturn ') }],
    [
      "a file that is imported in a try",
      { [TOOL]: `try { await import("../a") } catch {}\n${SAFE}`, ".opencode/a.ts": 'import "../node_modules/a/b.ts"' },
    ],
    ["an alias", { [NEW_TOOL]: reExport("#b"), "package.json": json({ imports: { "#b": "./node_modules/a/b.ts" } }) }],
  ])("%s that leads into node_modules is an error", (_, files) => {
    const base = { [CONFIG]: json({ ignore: ["node_modules"] }) }
    expectError(branchWith({ base, files: { "node_modules/a/b.ts": FLAWED, ...files } }), "unanalyzed", flags)
  })
})
