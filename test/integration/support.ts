import { execFileSync } from "node:child_process"
import { cpSync, existsSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { Repository } from "../adoption/repository.js"
import { REPOSITORY } from "../support/index.js"

export const read = (file: string) => readFileSync(join(REPOSITORY, file), "utf8")

/** A new repository with the linter's source as it is now, committed, and nothing built or installed. */
export function cloneOfLinter() {
  const clone = new Repository()
  const listed = execFileSync("git", ["ls-files", "-z", "--cached", "--others", "--exclude-standard"], {
    cwd: REPOSITORY,
    encoding: "utf8",
  })
  for (const file of listed.split("\0").filter((name) => name && existsSync(join(REPOSITORY, name)))) {
    cpSync(join(REPOSITORY, file), join(clone.root, file))
  }
  return { root: clone.root, url: `file://${clone.root}`, commit: clone.commit() }
}

export const codeBlocks = (markdown: string) => Array.from(markdown.matchAll(/```\w+\n([^]*?)```/g), ([, code]) => code)

/** The first block of code under a heading of docs/hooks-and-ci.md, so that the tests run what the page says. */
export const documented = (heading: string) => codeBlocks(read("docs/hooks-and-ci.md").split(`# ${heading}\n`)[1])[0]
