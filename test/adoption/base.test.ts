import { existsSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, it } from "vitest"
import { CLI, writeProject, type FileMap } from "../support/index.js"
import { FLAWED, Repository, SAFE, TOOL } from "./repository.js"

const CONFIG = ".opencode-lintrc.json"
const NEW_TOOL = ".opencode/tools/new.ts"
const json = JSON.stringify
const OFF = { rules: { "shell-injection": "off" } }
const IGNORE_VENDOR = { [CONFIG]: json({ ignore: ["vendor"] }) }
const reExport = (from: string) => `export { default } from "${from}"\n`
const HOOK = `import { execSync } from "node:child_process"
export const Log = async () => ({
  "tool.execute.before": async (input, output) => { execSync(\`echo \${output.args.command}\`) },
})
`
const QUOTING = {
  [CONFIG]: json({ sanitizers: [{ module: "./lib/quote.ts", export: "quote", sinks: ["shell", "option"] }] }),
  "lib/quote.ts": 'import { trim } from "./trim"\nexport const quote = (text) => trim(text)\n',
  "lib/trim.ts": "export const trim = (text) => text.trim()\n",
}
const QUOTED = `import { quote } from "../../lib/quote"\n${FLAWED.replace("${args.author}", "${quote(args.author)}")}`

interface Change {
  readonly base?: FileMap
  readonly files?: FileMap
  /** Shell lines for what a list of files cannot say. */
  readonly then?: string
}

/** A branch with one commit, ignored files included, on top of `main`. */
function branchWith({ base, files = {}, then = "true" }: Change) {
  const repository = new Repository({ [TOOL]: SAFE, ...base }, { CLI })
  repository.commit()
  repository.must("git switch --quiet --create change")
  repository.write(files).must(`${then}\ngit add --all --force && git commit --quiet --allow-empty -m Change`)
  return repository
}

const lint = (repository: Repository, flags = "--base main") => repository.run(`node "$CLI" ${flags}`)

function expectError(repository: Repository, rule: string, flags?: string) {
  const { status, output } = lint(repository, flags)
  expect(output).toMatch(new RegExp(`error +${rule}`))
  expect(status).toBe(1)
}

function expectPass(repository: Repository, flags?: string) {
  const { status, output } = lint(repository, flags)
  expect(status, output).toBe(0)
}

describe.skipIf(process.platform === "win32")("--base", () => {
  it.each<[string, Change]>([
    [
      "a .gitignore that is a link",
      { files: { [`app/${NEW_TOOL}`]: FLAWED, list: "app\n" }, then: "ln -s list .gitignore" },
    ],
    [
      "a folder that the base's .gitignore lists",
      { base: { ".gitignore": "out\n" }, files: { [`out/a/${NEW_TOOL}`]: FLAWED } },
    ],
    [
      "a .opencode that is a link inside a folder that git ignores",
      { files: { "app/real/tools/new.ts": FLAWED, ".gitignore": "app\n" }, then: "ln -s real app/.opencode" },
    ],
    [
      "a .opencode that is a link into a folder that the config ignores",
      {
        base: IGNORE_VENDOR,
        files: { "vendor/tools/new.ts": FLAWED },
        then: "mkdir app && ln -s ../vendor app/.opencode",
      },
    ],
    [
      "a tool file that is a link into such a folder",
      { base: IGNORE_VENDOR, files: { "vendor/a.ts": FLAWED }, then: `ln -s ../../vendor/a.ts ${NEW_TOOL}` },
    ],
    ["a project under node_modules", { files: { [`node_modules/app/${NEW_TOOL}`]: FLAWED } }],
    [
      "a re-export from a folder where the rule is off",
      {
        base: { [CONFIG]: json({ overrides: [{ files: ["dev"], ...OFF }] }) },
        files: { "dev/a.ts": FLAWED, [NEW_TOOL]: reExport("../../dev/a") },
      },
    ],
    [
      "a plugin that the config names in an ignored folder",
      { base: IGNORE_VENDOR, files: { "vendor/a.ts": HOOK, "opencode.json": json({ plugin: ["./vendor/a.ts"] }) } },
    ],
    [
      "an ignored plugin that the base did not load",
      {
        base: { ...IGNORE_VENDOR, "vendor/a.ts": HOOK },
        files: { "opencode.json": json({ plugin: ["./vendor/a.ts"] }) },
      },
    ],
    [
      "an edit of a declared sanitizer",
      { base: QUOTING, files: { [NEW_TOOL]: QUOTED, "lib/quote.ts": "export const quote = (a) => a" } },
    ],
    [
      "an edit of its helper",
      { base: QUOTING, files: { [NEW_TOOL]: QUOTED, "lib/trim.ts": "export const trim = (a) => a" } },
    ],
    [
      "an edit of the extended config",
      {
        base: { [CONFIG]: json({ extends: "team.json" }), "team.json": "{}" },
        files: { [TOOL]: FLAWED, "team.json": json(OFF) },
      },
    ],
    [
      "an edit of the file that the config links to",
      {
        base: { "team.json": "{}" },
        files: { [TOOL]: FLAWED, "team.json": json(OFF) },
        then: `ln -s team.json ${CONFIG}`,
      },
    ],
    [
      "a package's committed build that .gitignore lists",
      {
        files: {
          "plugin-a/package.json": json({ name: "opencode-plugin-a", main: "dist/index.js" }),
          "plugin-a/src/index.ts": HOOK.replace(/execSync\(.*\)/, ""),
          "plugin-a/dist/index.js": HOOK,
          ".gitignore": "dist\n",
        },
      },
    ],
    [
      "a replacement for the base commit",
      {
        files: { [TOOL]: FLAWED, [CONFIG]: json(OFF) },
        then: "git add . && git replace main $(git commit-tree -m Lax $(git write-tree))",
      },
    ],
  ])("finds a shell injection behind %s", (_, change) => expectError(branchWith(change), "shell-injection"))

  it("finds one behind an edit of .gitignore that is not committed yet, and skips what was ignored before", () => {
    const repository = branchWith({ base: { ".gitignore": "out\n" } }).write({ [`out/${NEW_TOOL}`]: FLAWED })
    expectPass(repository)
    expectError(repository.write({ ".gitignore": "out\napp\n", [`app/${NEW_TOOL}`]: FLAWED }), "shell-injection")
  })

  it.each<[string, Change]>([
    ["a package under node_modules", { files: { "node_modules/a/index.ts": FLAWED, [NEW_TOOL]: reExport("a") } }],
    [
      "a link named node_modules",
      { files: { "lib/a.ts": FLAWED, [NEW_TOOL]: reExport("a") }, then: "ln -s lib node_modules" },
    ],
    [
      "an ignored file that is too large to read",
      {
        base: IGNORE_VENDOR,
        files: { "vendor/a.ts": FLAWED + " ".repeat(2 ** 22), [NEW_TOOL]: reExport("../../vendor/a") },
      },
    ],
    [
      "a submodule that is not checked out",
      {
        then: "mkdir -p app/.opencode && git update-index --add --cacheinfo 160000,$(git rev-parse HEAD),app/.opencode",
      },
    ],
  ])("does not pass over %s", (_, change) => expectError(branchWith(change), "unanalyzed"))

  it.each<[string, Change]>([
    ["a new project in an ignored folder", { base: IGNORE_VENDOR, files: { [`vendor/${NEW_TOOL}`]: FLAWED } }],
    [
      "a new tool that the config ignores",
      { base: { [CONFIG]: json({ ignore: ["new.ts"] }) }, files: { [NEW_TOOL]: FLAWED } },
    ],
    [
      "a project that has a config of its own",
      { base: { [`app/${CONFIG}`]: json(OFF) }, files: { [`app/${NEW_TOOL}`]: FLAWED } },
    ],
    ["a new use of a sanitizer", { base: QUOTING, files: { [NEW_TOOL]: QUOTED } }],
    [
      "an edit of an ignored plugin that the base loaded",
      {
        base: { ...IGNORE_VENDOR, "vendor/a.ts": HOOK, "opencode.json": json({ plugin: ["./vendor/a.ts"] }) },
        files: { "vendor/a.ts": `${HOOK}\n// Newer.\n` },
      },
    ],
    [
      "an unreadable file that was reviewed and ignored",
      {
        base: { ...IGNORE_VENDOR, "vendor/a.ts": " ".repeat(2 ** 22 + 1), [TOOL]: `import "../../vendor/a"\n${SAFE}` },
      },
    ],
    [
      "a committed package that stays as it is",
      { base: { "node_modules/a/index.js": "" }, files: { [TOOL]: `import "a"\n${SAFE}` } },
    ],
    ["a broken config in the change", { files: { [CONFIG]: "{", ".opencode-lint-baseline.json": "{" } }],
  ])("passes %s", (_, change) => expectPass(branchWith(change)))

  it("works from a folder that the base does not have", () => {
    const repository = branchWith({
      base: { [CONFIG]: json(OFF) },
      files: { [`app/${NEW_TOOL}`]: FLAWED, [CONFIG]: "{}" },
    })
    expect(repository.run('cd app && node "$CLI" --base main').status).toBe(0)
    expect(repository.run('cd app && node "$CLI" --base HEAD').status).toBe(1)
    expect(repository.run('cd / && node "$CLI" --base main "$OLDPWD/app"').status).toBe(0)
  })

  it("takes an extended file from the commit of the submodule that the base names", () => {
    const policy = new Repository({ "team.json": "{}" })
    const strict = policy.commit()
    const lax = policy.commit({ "team.json": json(OFF) })
    const repository = new Repository({ [TOOL]: FLAWED, [CONFIG]: json({ extends: "policy/team.json" }) }, { CLI })
    repository.must(`git -c protocol.file.allow=always submodule --quiet add ${policy.root} policy`)
    const [atStrict, atLax] = [strict, lax].map((commit) => {
      repository.must(`git -C policy checkout --quiet ${commit}`)
      return repository.commit()
    })
    expectPass(repository, "")
    expectPass(repository, "--staged")
    expectPass(repository, `--base ${atLax}`)
    expectError(repository, "shell-injection", `--base ${atStrict}`)
    repository.must("git submodule --quiet deinit policy")
    expect(lint(repository, `--base ${atLax}`)).toMatchObject({
      status: 2,
      output: expect.stringContaining("submodule"),
    })
  })

  it("runs no program that the checkout or its git config names", () => {
    const scratch = writeProject({}, { git: false })
    const repository = branchWith({ base: { [CONFIG]: "{}" }, files: { [TOOL]: FLAWED, [CONFIG]: json(OFF) } })
    repository.write({ ".gitattributes": "* filter=a diff=a\n", run: `#!/bin/sh\ntouch ${scratch}/ran\n` }).must(`
      chmod +x run && mkdir -p node_modules/.bin && cp run node_modules/.bin/git && cp run git
      for hook in post-index-change reference-transaction post-checkout; do cp run .git/hooks/$hook; done
      for key in core.fsmonitor core.pager filter.a.clean filter.a.smudge diff.a.textconv diff.external; do
        git config $key "$PWD/run"
      done`)
    for (const flags of ["--base main", "--base main --staged"]) {
      expect(repository.run(`PATH="$PWD/node_modules/.bin:.:$PATH" node "$CLI" ${flags}`).status).toBe(1)
    }
    expect(existsSync(join(scratch, "ran"))).toBe(false)
    repository.run("git status")
    expect(existsSync(join(scratch, "ran"))).toBe(true)
  })

  it("exits 2, and fetches nothing, where a clone lacks the commit or a file of it", () => {
    const origin = branchWith({ base: { [CONFIG]: json(OFF) }, files: { [CONFIG]: "{}" } })
    origin.must("git config uploadpack.allowFilter true")
    const inClone = (options: string, ref: string) =>
      new Repository({}, { CLI }).run(
        `git clone --quiet ${options} file://${origin.root} clone && cd clone && node "$CLI" --base ${ref}`,
        { GIT_NO_LAZY_FETCH: "0" },
      )
    const main = origin.must("git rev-parse main")
    expect(inClone("--depth=1", main)).toMatchObject({ status: 2, output: expect.stringContaining("shallow clone") })
    expect(inClone("--filter=blob:none", main)).toMatchObject({
      status: 2,
      output: expect.stringContaining("partial clone"),
    })
    expect(inClone("", main).status).toBe(0)
  })

  it.each([
    ["--base nope", "git knows no commit by that name"],
    ["--base=", "git knows no commit by that name"],
    ["--base twin", "is ambiguous"],
    ["--base main --config new.json", "no such config"],
    ["--base main --update-baseline", "cannot be updated with --base"],
    ["--base main . /", "one git repository"],
  ])("refuses %s", (flags, cause) => {
    const repository = branchWith({ files: { "new.json": "{}" }, then: "git branch twin && git tag twin" })
    expect(lint(repository, flags)).toMatchObject({ status: 2, output: expect.stringContaining(cause) })
  })
})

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
