import { describe, expect, test } from "vitest"
import { versions } from "../../src/opencode/index.js"
import { COMMAND_LINES } from "../opencode/samples/command-lines.js"
import { CONFIG_FILES, type Outcome } from "../opencode/samples/config-files.js"
import type { RealRule } from "./harness/driver.js"
import { useOpenCode } from "./harness/index.js"

describe.each([1, 2] as const)("OpenCode %i", (major) => {
  const open = useOpenCode(major)
  const { shellTool, builtIns } = versions[major].dialect

  function outcomeOf({ review = [] }: Record<string, RealRule[]>): Outcome {
    return review.findLast(({ key }) => key === shellTool || key === "*")?.action === "deny" ? "holds" : "dropped"
  }

  test.each(CONFIG_FILES)("config: %s", async (_name, files, ...outcomes) => {
    const real = await open(files)
    const outcome = await real.agents().then(outcomeOf, (error: Error) => {
      return /Config(Invalid|Json)Error/.test(error.message) ? "refused" : error.message
    })
    expect(outcome).toBe(outcomes[major - 1])
    await real.close()
  })

  test("cuts command lines as the samples say", async () => {
    const real = await open({ "opencode.json": '{ "permission": { "bash": "ask" } }' })
    const { observations } = await real.turn(COMMAND_LINES.map(([command]) => ({ tool: shellTool, args: { command } })))
    const asked = observations.map(({ prompts }) => prompts.flatMap(({ subjects }) => subjects).toSorted())
    expect(Object.fromEntries(COMMAND_LINES.map(([line], index) => [line, asked[index]]))).toEqual(
      Object.fromEntries(COMMAND_LINES.map(([line, v1, v2 = v1]) => [line, (major === 1 ? v1 : v2).toSorted()])),
    )
  })

  test("offers the built-in tools that the linter knows", async () => {
    const offered = (await (await open({ "opencode.json": "{}" })).tools()).map(({ name }) => name)
    expect(builtIns.map(({ id }) => id)).toEqual(expect.arrayContaining(offered))
    expect(offered).toEqual(expect.arrayContaining(builtIns.filter((tool) => !tool.conditional).map(({ id }) => id)))
  })
})
