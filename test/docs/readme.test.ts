import { existsSync, readdirSync, readFileSync } from "node:fs"
import { join } from "node:path"
import { expect, test } from "vitest"
import { fixture, REPOSITORY, runCli, writeProject } from "../support/index.js"

const readme = readFileSync(join(REPOSITORY, "README.md"), "utf8")

test("the README's sample is real output", () => {
  const { stdout } = runCli(writeProject(fixture("flawed")))
  const [, sample] = /```text\n([^]*?)\n```/.exec(readme)
  for (const excerpt of sample.split("\n\n")) expect(stdout).toContain(excerpt)
})

test.each(Array.from(readme.matchAll(/`npx opencode-lint ([^`]+)`/g), ([, line]) => line))("the README's `%s` runs", (line) => {
  const words = Array.from(line.matchAll(/"(.*?)"|\S+/g), ([word, quoted]) => quoted ?? word)
  const { status, stdout, stderr } = runCli(writeProject(fixture("flawed")), words)
  expect({ couldRun: status < 2, prints: stdout !== "", stderr }).toEqual({ couldRun: true, prints: true, stderr: "" })
})

test("the README links every page of the manual, and no other", () => {
  const linked = new Set(Array.from(readme.matchAll(/\]\(docs\/([^)#]+)/g), ([, page]) => page))
  expect(readdirSync(join(REPOSITORY, "docs")).filter((name) => name.endsWith(".md") && !linked.has(name))).toEqual([])
  expect([...linked].filter((page) => !existsSync(join(REPOSITORY, "docs", page)))).toEqual([])
})
