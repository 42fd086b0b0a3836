import { describe, expect, it } from "vitest"
import { flowFindings, toolAround } from "../flow/tool.js"
import { lintFiles } from "../support/index.js"

const IMPORTS = 'import { execFileSync } from "node:child_process"'
const START = 'execFileSync("python3", ["scripts/x.py", text])'

const lintTool = (body: string, files: object) =>
  lintFiles({ ...files, ".opencode/tools/notes.ts": toolAround(body, IMPORTS) })

/** Each finding as its rule and the place where its trace ends. */
const endsOf = (body: string, files: object) =>
  flowFindings(lintTool(body, files).findings).map((finding) => {
    const { file, line } = finding.trace?.at(-1) ?? finding
    return `${finding.rule} ${file}:${line}`
  })

describe("the modules of a project", () => {
  const PROJECT = {
    "pyproject.toml": '[project]\nname = "notes"\n\n[project.scripts]\nnotes = "notes.cli:main"\n',
    "src/notes/__init__.py": "",
    "src/notes/__main__.py": "from .cli import main\nmain()\n",
    "src/notes/cli.py":
      'import sys\nfrom . import store\ndef main():\n    store.show(sys.argv[1])\nif __name__ == "__main__":\n    main()\n',
    "src/notes/store.py": 'def show(name):\n    return open("notes/" + name).read()\n',
    "scripts/installed.py": "import sys, notes.store\nnotes.store.show(sys.argv[1])\n",
    "scripts/moved.py":
      'import sys\nfrom pathlib import Path\nsys.path.insert(0, str(Path(__file__).parent.parent / "src" / "notes"))\nimport store\nstore.show(sys.argv[1])\n',
    "scripts/relay.py":
      'import subprocess, sys\nfrom pathlib import Path\nsubprocess.run([sys.executable, Path(__file__).with_name("installed.py"), sys.argv[1]])\n',
    "scripts/quiet.py": "import sys, notes.cli\nprint(sys.argv[1])\n",
  }

  it.each([
    'execFileSync("python3", ["-m", "notes", text])',
    'execFileSync("uv", ["run", "python", "-m", "notes.cli", text])',
    'execFileSync("uv", ["run", "notes", text])',
    'execFileSync("python3", ["scripts/installed.py", text])',
    'execFileSync("python3", ["scripts/moved.py", text])',
    'execFileSync("python3", ["scripts/relay.py", text])',
  ])("are followed from %s", (body) => {
    expect(endsOf(body, PROJECT)).toEqual(["path-traversal src/notes/store.py:2"])
  })

  it("do not run their main block when they are imported", () => {
    expect(endsOf('execFileSync("python3", ["scripts/quiet.py", text])', PROJECT)).toEqual([])
  })

  it("are not passed when one has a syntax error", () => {
    const files = { ...PROJECT, "src/notes/store.py": "def show(name:\n" }
    const ends = endsOf('execFileSync("uv", ["run", "notes", text])', files)
    expect(ends).toContainEqual(expect.stringMatching(/^unanalyzed src\/notes\/store\.py/))
  })
})

describe("a Python script as people save it", () => {
  const text = `#!/usr/bin/env python3
"""Zeigt eine Notiz, 笔记 🗒."""
import sys

def zeige(größe):  # opens it
\treturn open("notes/" + \\
\t\tgröße,
\t)

zeige(sys.argv[1])
`
  it.each([
    ["plain", text],
    ["with CRLF", text.replaceAll("\n", "\r\n")],
    ["with a BOM", `\uFEFF${text}`],
    ["with no last line break", text.trimEnd()],
    ["with a form feed", text.replace("import sys\n", "import sys\n\f")],
  ])("%s", (_, saved) => {
    expect(endsOf(START, { "scripts/x.py": saved })).toEqual(["path-traversal scripts/x.py:6"])
  })

  it.each([
    ["in UTF-16", Buffer.from(`\uFEFF${text}`, "utf16le")],
    ["nested without end", `x = ${"[".repeat(2000)}${"]".repeat(2000)}\n`],
    ["Python 2", 'print "hello"\n'],
  ])("is not passed when it is %s", (_, saved) => {
    expect(endsOf(START, { "scripts/x.py": saved })).toEqual(["unanalyzed scripts/x.py:1"])
  })

  it.each([
    "def quiet():\n    yield\n    sent = yield",
    "size = 1. + 2.e3",
    "with (pathlib.Path('a') / 'b').open() as first, pair() as (left, right): pass",
    "with (\n    first() as a,\n    second() as b,\n):\n    pass",
    "match 1, 2:\n    case int(), []: pass",
    "for first, *rest in *rows, last:\n    pass",
    "@handlers['a'].register\ndef handle(): pass",
  ])("is read past valid syntax that the parser has to be helped with: %j", (code) => {
    const line = code.split("\n").length + 2
    expect(endsOf(START, { "scripts/x.py": `import sys\n${code}\nopen(sys.argv[1])\n` })).toEqual([
      `path-traversal scripts/x.py:${line}`,
    ])
  })
})

describe("the report on a Python script", () => {
  const script = "import sys, csv, markdown\ndef show(name):\n    target = 'notes/' + name\n    return open(target)\n"

  it("has a trace through the script, and advice in Python", () => {
    const [finding] = flowFindings(lintTool(START, { "scripts/x.py": `${script}show(sys.argv[1])\n` }).findings)
    expect(finding.trace.slice(-3).map(({ line, message }) => [line, message])).toEqual([
      [2, "It is passed as `name` of `show`"],
      [3, "It goes into `target`"],
      [4, "It reaches `open`"],
    ])
    expect(JSON.stringify(finding)).toContain("is_relative_to")
  })

  it("lists a package as a handoff, and not the standard library", () => {
    const files = { "scripts/x.py": `${script}markdown.markdown(sys.argv[1])\ncsv.reader([sys.argv[1]])\n` }
    expect(lintTool(START, files).projects[0].tools[0].handoffs).toMatchObject([{ kind: "package", to: "markdown" }])
  })

  it("leaves out what a comment in the script accepts", () => {
    const comment = "# opencode-lint-disable-next-line path-traversal -- any note may be read"
    expect(endsOf(START, { "scripts/x.py": `import sys\n${comment}\nopen(sys.argv[1])\n` })).toEqual([])
  })
})

describe("flags that the tool passes only sometimes", () => {
  const body = `const words = ["scripts/x.py", "--name=" + text]
    if (args.flag) words.push("--all")
    if (other) words.push("--base", "main")
    if (args.count) words.push("--check")
    if (args.mode === "fast") words.push("--dry")
    execFileSync("python3", words)`
  const opensIf = (test: string) =>
    endsOf(body, {
      "scripts/x.py": `import argparse, sys
from sys import argv as words
parser = argparse.ArgumentParser()
for flag in ["--all", "--check", "--dry", "--never"]: parser.add_argument(flag, action="store_true")
for option in ["--name", "--base"]: parser.add_argument(option)
a = parser.parse_args()
if ${test}: open("notes/" + a.name)
`.replace(/^from sys.*/m, (line) => (test.includes("words") ? line : "")),
    })

  it.each([
    "a.all and a.base and not a.check and not a.dry",
    "not (a.all or a.base or a.check or a.dry)",
    'a.all and "--dry" not in sys.argv',
    'a.all and "--dry" not in words',
    "len(sys.argv) == 2",
  ])("are tried so that `%s` holds", (test) => expect(opensIf(test)).toEqual(["path-traversal scripts/x.py:7"]))

  it("do not include one that it never passes", () => expect(opensIf("a.never")).toEqual([]))
})
