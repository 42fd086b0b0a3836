import { existsSync, readdirSync, readFileSync } from "node:fs"
import { dirname, join } from "node:path"
import { expect, test } from "vitest"
import { REPOSITORY } from "../support/index.js"

const manual = readdirSync(join(REPOSITORY, "docs"), { recursive: true, encoding: "utf8" })
const pages = ["README.md", ...manual.filter((name) => name.endsWith(".md")).map((name) => `docs/${name}`)]

const proseOf = (path: string) => readFileSync(path, "utf8").replace(/^(`{3,})[^]*?^\1$/gm, "")

/** As GitHub makes them: the heading "The `tools` command" has the anchor `the-tools-command`. */
const anchorsOf = (path: string) =>
  Array.from(proseOf(path).matchAll(/^#+ (.*)/gm), ([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  )

function brokenLinks(page: string) {
  const path = join(REPOSITORY, page)
  return Array.from(proseOf(path).matchAll(/\]\((?!https?:)([^)\s]+)\)/g), ([, link]) => link).filter((link) => {
    const [file, anchor] = link.split("#")
    const target = file ? join(dirname(path), file) : path
    return !existsSync(target) || (anchor !== undefined && !anchorsOf(target).includes(anchor))
  })
}

test("each link in the README and the manual leads to a file, and to a heading that it has", () => {
  expect(pages.flatMap((page) => brokenLinks(page).map((link) => `${page}: ${link}`))).toEqual([])
})
