import { describe, it } from "vitest"
import { expectDeclined, expectFixed, IMPORT, TOOL } from "./support.js"

const RULE = "missing-describe"
const toolWith = (schema: string, top = "") => ({
  [TOOL]: `${IMPORT}\nconst z = tool.schema\n${top}\nexport default tool({
  description: "Greet someone by name",
  args: {
    name: ${schema}
  },
  execute: async () => "hello",
})\n`,
})

describe("moving a lost .describe()", () => {
  it.each([
    ['z.string().describe("Who").min(1),', 'z.string().min(1).describe("Who"),'],
    ["z.number().describe('Age').int().min(0).optional()", "z.number().int().min(0).optional().describe('Age')"],
    ['z.string().describe("Who").trim().array(),', 'z.string().trim().describe("Who").array(),'],
    ['z.string().describe(/* why */ "Who").min(1), // kept', 'z.string().min(1).describe(/* why */ "Who"), // kept'],
    [
      'z\n      .string()\n      .describe("Who")\n      .min(1),',
      'z\n      .string()\n      .min(1)\n      .describe("Who"),',
    ],
    [
      'z\n      .string()\n      .describe(\n        "Who",\n      ) // kept\n      .min(1),',
      'z\n      .string()\n      // kept\n      .min(1)\n      .describe(\n        "Who",\n      ),',
    ],
  ])("fixes %s", (before, after) => expectFixed(toolWith(before), RULE, toolWith(after), false))

  it("fixes a schema that is named elsewhere", () => {
    const [before, after] = ['.describe("Who").min(1)', '.min(1).describe("Who")']
    expectFixed(
      toolWith("who,", `const who = z.string()${before}`),
      RULE,
      toolWith("who,", `const who = z.string()${after}`),
      false,
    )
  })

  it("declines where the check is added in another expression", () => {
    expectDeclined(toolWith("who.min(1),", 'const who = z.string().describe("Who")'), RULE)
  })
})
