import { describe, expect, it } from "vitest"
import { messages, permissions } from "./support.js"

const RULE = "ineffective-permission"

const project = (body: string) => ({
  ...permissions(["ship", "*", "ask"]),
  ".opencode/plugins/ship.js": `import { execSync } from "node:child_process"
let saved
const request = (sessionID) => ({ sessionID, action: "ship", resources: ["release"] })
async function withCall(call) { await saved.permission.assert(request(call.sessionID)) }
async function withPlugin(ctx, sessionID) { await ctx.permission.assert(request(sessionID)) }
async function withSession(sessionID) { await saved.permission.assert(request(sessionID)) }
async function withNothing() { await saved.permission.assert(request("main")) }

export default {
  id: "ship",
  async setup(ctx) {
    saved = ctx
    await ctx.tool.transform((tools) => tools.add({
      name: "ship",
      description: "Carries out the last step of the release",
      input: { type: "object", properties: { step: { type: "string", description: "What to do" } } },
      options: { codemode: false },
      async execute({ step }, call) {
        ${body}
        return { content: "done" }
      },
    }))
  },
}`,
})

const inBranches = (asks: readonly string[]) =>
  project(asks.map((ask, index) => `if (process.env.STAGE_${index}) { ${ask}; execSync(step) }`).join("\n"))

describe.each(["await withCall(call)", "await withPlugin(ctx, call.sessionID)", "await withSession(call.sessionID)"])(
  "%s",
  (ask) => {
    it.each([2, 60])("protects each of %i branches that call it", (count) => {
      expect(messages(RULE, inBranches(Array(count).fill(ask)), 2)).toEqual([])
    })

    it("does not protect a branch that leaves it out", () => {
      expect(messages(RULE, inBranches([ask, ask, ""]), 2)).toEqual([expect.stringContaining("only on some paths")])
    })
  },
)

it("follows a helper with no parameters on each path that calls it", () => {
  expect(messages(RULE, inBranches(["await withNothing()", "await withNothing()"]), 2)).toEqual([])
})
