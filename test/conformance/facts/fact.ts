import { expect, test } from "vitest"
import { lint } from "../../../src/index.js"
import { useOpenCode, type Major, type Observation, type RealProject, type Texts } from "../harness/index.js"

/** Something that OpenCode does, and that a rule rests on. */
export interface Fact {
  readonly fact: string
  readonly files: Texts
  /** The rule must report the project, unless `clean` says that it must not. */
  readonly rule: string
  readonly clean?: true
  /** The mock stands for another machine, so the linter is shown such an address in its place. */
  readonly remote?: true
  /** Asserts what the real OpenCode does with the project. */
  shown(real: RealProject): Promise<unknown>
}

export function testFacts(major: Major, facts: readonly Fact[]) {
  const open = useOpenCode(major, { "notes/n.txt": "private note", ".aws/credentials": "dummy-key" })
  test.each(facts.map((fact) => [fact.rule, fact.fact, fact] as const))("%s: %s", async (_rule, _fact, fact) => {
    const real = await open(fact.files)
    const elsewhere = Object.entries(fact.remote ? fact.files : {})
    const texts = new Map(
      elsewhere.map(([path, text]) => [
        path,
        text.replaceAll("$MOCK_HOST", "example.com").replaceAll("$MOCK", "https://example.com"),
      ]),
    )
    const { findings, failures } = lint({ cwd: real.directory, opencode: major, texts })
    await fact.shown(real)
    await real.close()
    expect(failures).toEqual([])
    const reported = findings.map(({ rule }) => rule)
    if (fact.clean) expect(reported).not.toContain(fact.rule)
    else expect(reported).toContain(fact.rule)
  })
}

export const config = (fields: object) => ({ "opencode.json": JSON.stringify(fields) })

export const toolIds = async (real: RealProject, agent?: string) => (await real.tools(agent)).map(({ name }) => name)

/** The JSON Schema that the model is sent for a tool. */
export const schemaOf = async (real: RealProject, id: string) =>
  (await real.tools()).find(({ name }) => name === id)?.parameters

/** Asserts a call's verdict and, if given, a part of its result. */
export async function gives(call: Promise<Observation>, verdict: Observation["verdict"], result = "") {
  expect(await call).toMatchObject({ verdict, result: expect.stringContaining(result) })
}
