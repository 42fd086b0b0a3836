import { mkdirSync, rmSync, symlinkSync } from "node:fs"
import { join } from "node:path"
import { describe, expect, it } from "vitest"
import { lint } from "../../src/index.js"
import { DiskFiles } from "../../src/workspace/disk.js"
import { commitTree, stagedTree, withMounted } from "../../src/workspace/git.js"
import { FLAWED, Repository, SAFE, TOOL } from "../adoption/repository.js"
import { writeFiles, writeProject } from "../support/index.js"

describe.skipIf(process.platform === "win32")("a mounted commit", () => {
  it("reads as its checkout did, links included, after the checkout is gone", () => {
    const outside = writeProject({ "secret.ts": "x" })
    const repository = new Repository({ "a/b/c.ts": "\uFEFFc", "a/é \n.ts": "e", "a/big": "x".repeat(5 * 2 ** 20) })
    const { root } = repository
    const links = {
      file: "b/c.ts",
      folder: "b",
      chain: "folder/../file",
      up: "..",
      loop: "loop",
      nowhere: "none",
      out: join(outside, "secret.ts"),
      absolute: join(root, "a/b"),
      git: "../.git",
    }
    for (const [name, target] of Object.entries(links)) symlinkSync(target, join(root, "a", name))
    repository.commit()
    const names = [...Object.keys(links), "b", "big", "é \n.ts", "none", "folder/c.ts", "absolute/c.ts", "file/below"]
    const look = () => {
      const files = new DiskFiles({ root })
      const paths = ["", ...names].map((name) => join(root, "a", name))
      return paths.map((path) => [path, files.kind(path), files.read(path), files.realPath(path), files.list(path)])
    }
    const onDisk = look()
    rmSync(join(root, "a"), { recursive: true })
    expect(look()).not.toEqual(onDisk)
    expect(withMounted(commitTree(root, "HEAD"), look)).toEqual(onDisk)
  })

  it("gives the findings that its checkout gave", () => {
    const repository = new Repository({ [TOOL]: FLAWED, "app/.opencode/tools/other.ts": FLAWED, "opencode.json": "{}" })
    const cwd = repository.root
    const first = repository.commit()
    const before = lint({ cwd })
    rmSync(join(cwd, "app"), { recursive: true })
    repository.commit({ [TOOL]: SAFE, ".opencode-lintrc.json": '{ "rules": { "shell-injection": "off" } }' })
    expect(before.findings.filter(({ rule }) => rule === "shell-injection")).toHaveLength(2)
    expect(withMounted(commitTree(cwd, first), () => lint({ cwd }))).toEqual(before)
  })

  it("gives the cause when the ref is unknown or the folder is no repository", () => {
    const repository = new Repository({ [TOOL]: SAFE })
    repository.commit()
    for (const ref of ["nope", "", "--all", "HEAD^{tree}", "HEAD..HEAD", "1".repeat(40)]) {
      expect(() => commitTree(repository.root, ref), ref).toThrow("git knows no commit by that name")
    }
    const plain = writeProject({}, { git: false })
    expect(() => commitTree(plain, "HEAD")).toThrow("not in a git repository")
    mkdirSync(join(plain, ".git"))
    expect(() => commitTree(plain, "HEAD")).toThrow("Cannot read the git repository")
  })
})

it("reads the index, and not the checkout or the last commit", () => {
  const repository = new Repository({ "a.txt": "committed" })
  const { root } = repository
  repository.commit()
  writeFiles(root, { "a.txt": "staged" })
  repository.must("git add a.txt")
  writeFiles(root, { "a.txt": "unstaged", "announced.txt": "x", "untracked.txt": "x" })
  repository.must("git add --intent-to-add announced.txt")
  const files = withMounted(stagedTree(root), () => new DiskFiles({ root }))
  expect(files.read(join(root, "a.txt"))).toEqual({ text: "staged" })
  expect(files.list(root).map(({ name }) => name)).toEqual([".git", "a.txt"])
})
