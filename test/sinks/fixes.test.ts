import { relative } from "node:path"
import { afterAll, beforeAll, describe, expect, it } from "vitest"
import { planFixes } from "../../src/engine/fix.js"
import { flowFindings } from "../flow/tool.js"
import { lintFiles, writeProject } from "../support/index.js"
import { Bench } from "./harness/bench.js"
import { probesIn, type Probe } from "./harness/probes.js"

const TOOL = ".opencode/tools/probe.ts"

const toolFile = ({ imports = "", code }: Probe) => `import { tool } from "@opencode-ai/plugin"
import { execFileSync, execSync } from "node:child_process"
import fs from "node:fs"
import path from "node:path"
import { Database } from "bun:sqlite"

const API = "http://127.0.0.1"
const headers = { authorization: "Bearer dummy" }
${imports}

export default tool({
  description: "Looks one thing up, and is read-only",
  args: { text: tool.schema.string().describe("Any text") },
  async execute(args) {
    ${code}
  },
})
`

function fixed(files: Record<string, string>) {
  const cwd = writeProject(files)
  const { rewrites } = planFixes({ cwd }, true)
  return { ...files, ...Object.fromEntries(rewrites.map(({ file, after }) => [relative(cwd, file), after])) }
}

const bench = new Bench()
beforeAll(() => bench.start())
afterAll(() => bench.stop())

async function expectMended(probe: Probe, files: Record<string, string>) {
  expect(lintFiles(files).findings.map(({ rule }) => rule)).toContain(probe.rule)
  const mended = fixed(files)
  expect(flowFindings(lintFiles(mended).findings), mended[TOOL]).toEqual([])
  expect(mended[TOOL]).toContain(probe.mended)
  expect(mended[TOOL].includes(".ask(")).toBe(probe.mended.includes(".ask("))

  const before = await bench.run(probe, files[TOOL], files)
  const after = await bench.run(probe, mended[TOOL], mended)
  expect(before.harm, `the attack, which gave: ${before.attacked}`).not.toEqual([])
  expect(after.harm, `the attack on: ${mended[TOOL]}`).toEqual([])
  expect(before.result).toContain(probe.gives)
  expect(after.result).toBe(before.result)
  return mended
}

describe("a fix stops the attack and keeps the result of a normal call", () => {
  const probes = probesIn("fixes.txt")

  it.each(probes.map((probe) => [probe.title, probe] as const))("%s", async (_, probe) => {
    await expectMended(probe, { [TOOL]: toolFile(probe) })
  })

  it("with the helper in a module that two tools share", async () => {
    const [probe] = probes
    const mended = await expectMended(probe, { [TOOL]: toolFile(probe), ".opencode/tools/twin.ts": toolFile(probe) })
    expect(mended[TOOL]).toContain('import { ensureInside } from "../guards"')
  })
})
