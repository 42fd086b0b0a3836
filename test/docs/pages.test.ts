// `npm run docs` runs this file with --update, which writes the pages.
import { readdirSync } from "node:fs"
import { join } from "node:path"
import { expect, test } from "vitest"
import { rules } from "../../rules/index.js"
import { configJsonSchema } from "../../src/config/schema.js"
import { ruleIndex, rulePage } from "../../src/report/rule-page.js"
import { REPOSITORY } from "../support/index.js"

const DOCS = join(REPOSITORY, "docs")

const pages = new Map([
  ...rules.map((rule) => [`rules/${rule.id}.md`, rulePage(rule)] as const),
  ["rules/README.md", ruleIndex(rules)],
  ["config.schema.json", `${JSON.stringify(configJsonSchema(), undefined, 2)}\n`],
])

test.each([...pages.keys()])("docs/%s is current (if not: npm run docs)", async (name) => {
  await expect(pages.get(name)).toMatchFileSnapshot(join(DOCS, name))
})

test("no page outlives its rule", () => {
  expect(readdirSync(join(DOCS, "rules")).filter((name) => !pages.has(`rules/${name}`))).toEqual([])
})
