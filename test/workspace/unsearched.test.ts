import { mkdirSync, writeFileSync } from "node:fs"
import { describe, expect, test } from "vitest"
import { lint } from "../../src/index.js"
import { brief, FETCH, runCli, TOOL_FILE, toolWith, writeProject } from "../support/index.js"
import { whileUnreadable } from "../support/unreadable.js"

/** The slip for `probe` would be a mere note in a project whose list of tools is incomplete. */
const project = (folder: string) => ({
  [folder + TOOL_FILE]: toolWith(FETCH),
  [`${folder}opencode.json`]: '{ "permission": { "probes": "deny" } }',
})

describe.skipIf(process.platform === "win32")("a folder that cannot be read", () => {
  const LOCKED = { "data/opencode.json": '{ "permision": { "bash": "deny" } }' }
  const lintLocked = (files: Record<string, string>, options = {}) => {
    const cwd = writeProject({ ...LOCKED, ...files })
    return whileUnreadable(cwd, "data", () => lint({ cwd, ...options }))
  }

  test.each([
    ["inside a project", project("")],
    ["beside two projects", { ...project("a/"), ...project("b/") }],
  ])("%s is one error, and changes no other result", (_, files) => {
    const { findings, projects, complete, failures } = lintLocked(files)
    const without = lint({ cwd: writeProject(files) })
    expect({ projects, complete, failures }).toEqual({ projects: without.projects, complete: false, failures: [] })
    expect(findings.filter(({ file }) => file !== "data")).toEqual(without.findings)
    expect(findings.filter(({ file }) => file === "data")).toMatchObject([
      { rule: "unanalyzed", severity: "error", message: expect.stringMatching(/not searched.*permission denied/) },
    ])
  })

  test.each([{ ".gitignore": "data" }, { ".opencode-lintrc.json": '{ "ignore": ["data"] }' }])(
    "is cleared by %j",
    (ignores) => expect(lintLocked({ ...project(""), ...ignores }).complete).toBe(true),
  )

  test("is no empty run", () => {
    expect(() => lintLocked({}, { allowEmpty: true })).toThrow(/data: it cannot be read \(permission denied\)/)
  })

  test("keeps its entries in the baseline", () => {
    const cwd = writeProject({ ...LOCKED, ...project("") })
    lint({ cwd, updateBaseline: true })
    expect(whileUnreadable(cwd, "data", () => lint({ cwd })).baselines).toMatchObject([{ stale: [] }])
  })
})

describe.skipIf(process.platform !== "linux")("a folder whose name is not UTF-8", () => {
  function withLatin1Folder(file: string, others = {}) {
    const cwd = writeProject({ "opencode.json": "{}", ...others })
    const below = (path: string) => Buffer.concat([Buffer.from(cwd), Buffer.from(`/café/${path}`, "latin1")])
    mkdirSync(below("app"), { recursive: true })
    writeFileSync(below(`app/${file}`), "{}")
    return cwd
  }

  test("does not matter while it holds no project", () => {
    expect(runCli(withLatin1Folder("notes.json")).status).toBe(0)
  })

  test("fails the run if it holds one", () => {
    const { status, stdout } = runCli(withLatin1Folder("opencode.json", project("")))
    expect(status).toBe(1)
    expect(stdout).toContain("its name is not valid UTF-8")
    expect(stdout).toContain("unrestricted-url")
  })

  test("cannot hide behind a folder whose name reads the same", () => {
    const cwd = withLatin1Folder("opencode.json", { "caf\uFFFD/notes.txt": "" })
    expect(brief(lint({ cwd }).findings)).toEqual(["unanalyzed caf\uFFFD:1"])
  })

  test.each(["agents/café/fixer.md", "tools/café.ts"])("is the cause given for .opencode/%s", (path) => {
    const cwd = writeProject({ ".opencode/agents/notes.txt": "", ".opencode/tools/notes.txt": "" })
    const below = (rest: string) => Buffer.concat([Buffer.from(cwd), Buffer.from(`/.opencode/${rest}`, "latin1")])
    mkdirSync(below("agents/café"))
    writeFileSync(below(path), "")
    const { status, stdout } = runCli(cwd)
    expect(status).toBe(1)
    expect(stdout).toContain(path.replace("é", "\uFFFD").replace("/fixer.md", ""))
    expect(stdout).toContain("its name is not valid UTF-8")
  })

  test("is named as the cause when it is the path to lint", () => {
    expect(runCli(withLatin1Folder("opencode.json"), ["caf\uFFFD/app"]).stderr).toContain("not valid UTF-8")
  })
})
