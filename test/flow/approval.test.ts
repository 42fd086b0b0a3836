import { describe, expect, it } from "vitest"
import { lintFiles } from "../support/index.js"
import { flowFindings, toolAround } from "./tool.js"

const PRELUDE = `import { execSync } from "node:child_process"
const ask = (context, ...patterns) => context.ask({ permission: "job", patterns, always: [], metadata: {} })`

function lintJob(body: string, config: object = { permission: { job: "ask" } }) {
  const files = { ".opencode/tools/job.ts": toolAround(body, PRELUDE), "opencode.json": JSON.stringify(config) }
  return flowFindings(lintFiles(files).findings)
}

describe("a request for approval", () => {
  it.each([
    "await ask(context, text); execSync(text)",
    "await ask(context, `run ${text}`); execSync(text)",
    "await ask(context, JSON.stringify(args)); execSync(text)",
    "await ask(context, ...args.list); for (const item of args.list) execSync(item)",
    "await ask(context, text).then(() => execSync(text))",
    "const answer = ask(context, text); await answer; execSync(text)",
    "await Promise.all([ask(context, text)]); execSync(text)",
    "if (args.flag) await ask(context, text); else await ask(context, `again ${text}`); execSync(text)",
    "try { await ask(context, text); execSync(text) } catch { return 'refused' }",
    "const yes = await ask(context, text).then(() => true, () => false); if (yes) execSync(text)",
  ])("clears %s", (body) => {
    expect(lintJob(body)).toEqual([])
  })

  it.each([
    ["ask(context, text); execSync(text)", "is not awaited"],
    ["try { await ask(context, text) } catch {} execSync(text)", "goes on after a refusal"],
    ["await ask(context, text).catch(() => {}); execSync(text)", "goes on after a refusal"],
    ["try { await ask(context, text) } finally { execSync(text) }", "request for approval"],
    ["execSync(text); await ask(context, text)", "comes after this call"],
    ["if (args.flag) await ask(context, text); execSync(text)", "on every path"],
    ["await ask(context, other); execSync(text)", "does not show the value"],
    ["await ask(context, text.split(' ')[0]); execSync(text)", "does not show the value"],
    ["await ask(context, text.slice(0, 20)); execSync(text)", "does not show the value"],
    ["await ask(context); execSync(text)", "has no patterns"],
    [
      "await context.ask({ permission: 'job', patterns: text }); execSync(text)",
      "not a request that OpenCode can show",
    ],
  ])("does not clear %s", (body, cause) => {
    expect(lintJob(body)).toMatchObject([{ rule: "shell-injection", message: expect.stringContaining(cause) }])
  })

  it.each([
    {},
    { permission: { job: { "*": "ask", "git *": "allow" } } },
    { permission: { job: "ask" }, agent: { build: { permission: { job: "allow" } } } },
  ])("does not clear a flow under %j", (config) => {
    const findings = lintJob("await ask(context, text); execSync(text)", config)
    expect(findings).toMatchObject([{ message: expect.stringContaining("passes without a prompt") }])
  })

  it.each(["execSync(args.text)", "execSync(args.list.join(' '))", "eval(text)", "await fetch(text)"])(
    "clears %s when it is pasted from the advice",
    (body) => {
      const [{ advice }] = lintJob(body, {})
      const [, statement, rule] = /put `(.*)` before it, and add the permission rule `(.*)`/.exec(advice)
      expect(lintJob(`${statement}; ${body}`, { permission: JSON.parse(`{${rule}}`) })).toEqual([])
    },
  )
})
