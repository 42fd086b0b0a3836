import { readFileSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, it } from "vitest"
import { config, permission, toolFile } from "../policy/support.js"
import { REPOSITORY, runCli } from "../support/index.js"
import { changed } from "./support.js"

const ASKS = permission({ bash: "ask" })
const allowing = (...patterns: string[]) =>
  permission({ bash: { "*": "ask", ...Object.fromEntries(patterns.map((pattern) => [pattern, "allow"])) } })
const run = (files, edit, ...flags: string[]) => runCli(changed(files, edit).root, ["review", "main", ...flags])

describe("the review command", () => {
  it("prints the sample of its page", () => {
    const before = { ...permission({ bash: { "git *": "allow", "git push *": "deny" } }), ...toolFile("deploy", "") }
    const after = {
      ...permission({ bash: { "git push *": "deny", "git *": "allow" } }),
      ...toolFile("deploy", 'execSync("kubectl delete pods")'),
    }
    const [, sample] = /review main\n([^]*?)```/.exec(readFileSync(join(REPOSITORY, "docs/review.md"), "utf8"))
    expect(run(before, after)).toEqual({ status: 0, stdout: sample, stderr: "" })
  })

  it("fails on a looser change only when asked to", () => {
    expect(run(ASKS, allowing("make *"), "--fail-on", "looser").status).toBe(1)
    expect(run(allowing("make *"), ASKS, "--fail-on", "looser").status).toBe(0)
  })

  it("prints JSON", () => {
    expect(JSON.parse(run(ASKS, allowing("make *"), "--format", "json").stdout)).toMatchObject({
      version: 1,
      complete: true,
      changes: [{ direction: "looser", kind: "permission", subject: "bash", file: "opencode.json", line: 5 }],
    })
  })

  it("names all that a tool has gained, though its message counts some", () => {
    const lines = ["a", "b", "c", "d", "e"].map((name) => `execSync("make ${name}");`).join("")
    const { stdout } = run(ASKS, toolFile("deploy", `${lines} readFileSync(".env")`))
    expect(stdout).toContain("start `make a`, read `.env`, start `make b`, start `make c` and do 2 more")
    expect(stdout).toContain("    - start `make d`\n    - start `make e`\n")
  })

  it("calls nothing unchanged that it could not analyse", () => {
    const broken = toolFile("deploy", "execSync(")
    expect(run(ASKS, {}).stdout).toBe("No change in what the agents can do since `main`, in 1 project.\n")
    for (const format of ["text", "markdown"]) {
      const { stdout } = run(broken, {}, "--format", format)
      expect(stdout).toMatch(/Not analysed[^]*Syntax error/)
      expect(stdout).not.toContain("No change")
    }
  })

  it("exits 2 with the cause for an unknown commit, a missing path or no project", () => {
    const { root } = changed({ "README.md": "" }, {})
    const errorOf = (...args: string[]) => {
      const { status, stdout, stderr } = runCli(root, ["review", ...args])
      expect({ status, stdout }).toEqual({ status: 2, stdout: "" })
      return stderr
    }
    expect(errorOf("nowhere")).toContain('The commit "nowhere" is not in this checkout')
    expect(errorOf("main", "missing")).toContain("Cannot lint missing")
    expect(errorOf("main")).toContain("No OpenCode files found")
  })

  it("masks a secret that either side holds", () => {
    const [old, fresh] = ["a1B2c3D4e5", "f6G7h8I9j0"].map((piece) => `ghp_${piece.repeat(4).slice(0, 36)}`)
    const server = (token: string) => config({ mcp: { db: { type: "local", command: ["db", "--token", token] } } })
    for (const format of ["text", "json", "markdown"]) {
      const { stdout } = run(server(old), server(fresh), "--format", format)
      expect(stdout).toContain("db --token")
      for (const secret of [old, fresh]) expect(stdout).not.toContain(secret.slice(8, 24))
    }
  })
})

describe("its Markdown", () => {
  const markdownOf = (files, edit) => run(files, edit, "--format", "markdown").stdout

  it("puts looser changes first, and stays short", () => {
    const many = (verb: string) =>
      allowing(...Array.from({ length: 200 }, (_, at) => `${verb}${at} ${"x".repeat(at * 5 + 1)}`))
    const markdown = markdownOf(many("old"), many("new"))
    expect(markdown).toMatch(/### Looser \(200\)[^]*And 170 more[^]*<summary>Tighter \(200\)/)
    expect(markdown.length).toBeLessThan(20_000)
  })

  it("shows the attack on a new flow", () => {
    const flawed = toolFile("deploy", "execSync(`make ${args.input}`)")
    expect(markdownOf(ASKS, flawed)).toContain('as with `{"input": "x$(id)"}`')
  })

  it.each([
    "<img src=x onerror=alert(1)>",
    "a` <b>bold</b> `b",
    "a`` [link](https://example.com) @team",
    "`www.example.com`",
    "a\n\n# Heading\n::error::no\u001b[2J",
  ])("keeps %j inside code spans", (hostile) => {
    const markdown = markdownOf(ASKS, allowing(`echo ${hostile}*`))
    const outside = markdown.replace(/(?<!`)(`+)(?!`).*?(?<!`)\1(?!`)/g, "").replaceAll("<br>\n", " ")
    expect(outside).toContain("### Looser (1)")
    expect(outside).not.toMatch(/[<>[@`]|example\.com|Heading/)
  })
})
