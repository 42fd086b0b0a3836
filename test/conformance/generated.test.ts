import { afterAll, beforeAll, describe, expect, test } from "vitest"
import { analyse, rulesAsText } from "./compare.js"
import { ConfigGenerator } from "./generate/configs.js"
import { generateTools } from "./generate/custom-tools.js"
import { generateQuestions } from "./generate/questions.js"
import { Random } from "./generate/random.js"
import { SHORT, startOpenCode, type Major, type RealOpenCode } from "./harness/index.js"

const SEED = Number(process.env.CONFORMANCE_SEED ?? 0)
const AGENTS_PER_PROJECT = 2

/** Each server has a home folder of its own, and every other one a global configuration in it. */
const ROUNDS = {
  1: { servers: SHORT ? 2 : 8, projects: SHORT ? 5 : 25 },
  2: { servers: SHORT ? 2 : 8, projects: SHORT ? 4 : 13 },
}

const count = (length: number) => Array.from({ length }, (_, index) => index)

describe.each([1, 2] as const)("generated configurations on OpenCode %i", (major) => {
  const { servers, projects } = ROUNDS[major]
  const totals = { configurations: 0, allow: 0, ask: 0, deny: 0, mismatches: 0 }
  afterAll(() => void process.stdout.write(`OpenCode ${major}.x: ${JSON.stringify(totals)}\n`))

  describe.each(count(servers))("server %i", (server) => {
    const seedOf = (index: number) => ((SEED * 100 + server) * 100 + index) * 7919 + major
    let opencode: RealOpenCode
    beforeAll(async () => {
      const home = server % 2 === 1 ? new ConfigGenerator(major, new Random(seedOf(99))).home() : {}
      opencode = await startOpenCode(major, home)
    })
    afterAll(() => opencode.stop())

    test.each(count(projects))("project %i", async (index) => {
      const { files, verdicts } = await compareProject(opencode, major, new Random(seedOf(index)))
      const mismatches = verdicts.filter(({ real, ours }) => real !== ours)
      totals.configurations++
      totals.mismatches += mismatches.length
      for (const { real } of verdicts) totals[real]++
      expect(mismatches, files).toEqual([])
    })
  })
})

async function compareProject(opencode: RealOpenCode, major: Major, random: Random) {
  const nested = random.chance(0.35)
  const tools = generateTools(major, random)
  const configs = new ConfigGenerator(major, random).project(nested ? ["", "app/"] : [""])
  const place = { cwd: nested ? "app" : ".", git: random.chance(0.9), inHome: random.chance(0.2) }
  const real = await opencode.open({ ...configs, ...tools.files, "app/keep": "" }, place)
  const shown = Object.entries({ ...configs, ...tools.files }).map(([path, text]) => `--- ${path}\n${text}`)
  const files = [JSON.stringify(place), ...shown].join("\n")
  const { permissions, access } = analyse(real, major, opencode.home)

  const ourRules = Object.fromEntries(permissions.agents.map(({ name, rules }) => [name, rules]))
  expect(rulesAsText(ourRules, opencode.home), files).toEqual(rulesAsText(await real.agents(), opencode.home))

  const usable = permissions.agents.filter(({ internal }) => !internal)
  const available = {
    custom: tools.ids,
    mcp: permissions.mcpServers.length > 0,
    agents: usable.map(({ name }) => name),
  }
  const verdicts = []
  for (const agent of random.some(usable, 1).slice(0, AGENTS_PER_PROJECT)) {
    const questions = generateQuestions(major, random, available)
    const { observations } = await real.turn(questions, { agent: agent.name })
    for (const [position, { tool, input }] of questions.entries()) {
      const { verdict, prompts, result } = observations[position]!
      const { action, reason } = access.call(agent, tool, opencode.expand(input))
      verdicts.push({ agent: agent.name, tool, input, real: verdict, ours: action, reason, prompts, result })
    }
  }
  await real.close()
  return { files, verdicts }
}
