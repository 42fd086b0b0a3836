import { expect, test } from "vitest"
import { fixture, lintFiles, runCli, writeFiles, writeProject } from "../support/index.js"

const FILES = fixture("surfaces")

test("a baseline accepts every kind of finding, also after lines have moved", () => {
  const cwd = writeProject(FILES)
  runCli(cwd, ["--update-baseline"])
  const moved = Object.entries(FILES).map(([path, text]) => [path, text.replace(/\n(?!---)(?=.)/g, "\n\n")])
  writeFiles(cwd, Object.fromEntries(moved))
  const { findings, baselines } = JSON.parse(runCli(cwd, ["--format", "json"]).stdout)
  expect({ findings, baselines }).toMatchObject({ findings: [], baselines: [{ accepted: 12, stale: [] }] })
})

test("a comment in the style of each file suppresses every kind", () => {
  const lines = Object.fromEntries(Object.entries(FILES).map(([path, text]) => [path, text.split("\n")]))
  for (const { file, line, rule } of lintFiles(FILES).findings) {
    const directive = `opencode-lint-disable-next-line ${rule} -- known`
    const isHashed = file.endsWith(".npmrc") || (file.endsWith(".md") && rule === "invalid-config")
    const comment = isHashed ? `# ${directive}` : file.endsWith(".md") ? `<!-- ${directive} -->` : `// ${directive}`
    lines[file][line - 1] = `${comment}\n${lines[file][line - 1]}`
  }
  const commented = Object.fromEntries(Object.entries(lines).map(([path, own]) => [path, own.join("\n")]))
  expect(lintFiles(commented)).toMatchObject({ findings: [], suppressed: 12 })
})

test("SARIF points into each file", () => {
  const [{ results }] = JSON.parse(runCli(writeProject(FILES), ["--format", "sarif"]).stdout).runs
  const uris = results.map(({ locations }) => locations[0].physicalLocation.artifactLocation.uri)
  expect(new Set(uris)).toEqual(new Set(Object.keys(FILES).filter((path) => path !== "AGENTS.md")))
})
