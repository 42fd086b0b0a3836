import { afterAll, beforeAll, describe, expect, it } from "vitest"
import { flowFindings, verdictOf } from "../flow/tool.js"
import { lintFiles } from "../support/index.js"
import { followed } from "./harness/advice.js"
import { Bench } from "./harness/bench.js"
import { probesByFile, toolFile, type Probe } from "./harness/probes.js"

const bench = new Bench()
beforeAll(() => bench.start())
afterAll(() => bench.stop())

/** Checks that the linter and the real run agree on this code, and gives the advice that was printed. */
async function check(probe: Probe, code: string, rule: string) {
  const tool = toolFile(probe, code)
  const { findings } = lintFiles({ ".opencode/tools/probe.ts": tool })
  const { normal, attacked, harm } = await bench.run(probe, tool)
  expect(verdictOf(findings), code).toBe(rule)
  expect(normal, `the normal call of: ${code}`).toContain(probe.gives)
  if (rule === "clean") expect(harm, `the attack on: ${code}`).toEqual([])
  else expect(harm, `the attack, which gave: ${attacked}`).not.toEqual([])
  return flowFindings(findings)[0]?.advice
}

describe.each(probesByFile())("%s", (_, probes) => {
  it.each(probes.map((probe) => [probe.title, probe] as const))("%s", async (_, probe) => {
    const advice = await check(probe, probe.code, probe.rule)
    if (!advice) return
    const ways = followed(advice, probe)
    expect(ways, `ways to follow: ${advice}`).not.toEqual([])
    for (const code of process.env.CONFORMANCE_SHORT ? ways.slice(-1) : ways) await check(probe, code, "clean")
  })
})
