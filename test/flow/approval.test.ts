import { describe, expect, it } from "vitest"
import { lintFiles } from "../support/index.js"
import { flowFindings, toolAround } from "./tool.js"

const PRELUDE = `import { execSync } from "node:child_process"
const ask = (context, ...patterns) => context.ask({ permission: "job", patterns, always: [], metadata: {} })`

function lintJob(body: string, config: object = { permission: { job: "ask" } }) {
  const files = { ".opencode/tools/job.ts": toolAround(body, PRELUDE), "opencode.json": JSON.stringify(config) }
  return flowFindings(lintFiles(files).findings)
}

const remark = (words: string) =>
  expect.arrayContaining([expect.objectContaining({ message: expect.stringContaining(words) })])

describe("a request for approval", () => {
  it.each([
    "await ask(context, text); execSync(text)",
    "await ask(context, `run ${text}`); execSync(text)",
    "await ask(context, JSON.stringify(args)); execSync(text)",
    "await ask(context, ...args.list); for (const item of args.list) execSync(item)",
    "const start = text.slice(0, 20); await ask(context, start); execSync(start)",
    "await ask(context, new URL(text).hostname); await fetch(text)",
    "if (!/^\\w+$/.test(text)) await ask(context, text); execSync(`echo ${text}`)",
    "for (const item of args.list) await ask(context, item); for (const item of args.list) execSync(item)",
    `const file = require("path").resolve(text)
     const check = async () => { if (!file.startsWith(context.worktree + "/")) await ask(context, file) }
     await check(); await Bun.write(file, other)`,
    "for (const file of [text, other]) await ask(context, file); require('fs').copyFileSync(text, other)",
    "await ask(context, `${text.split(' ')[0]} *`, text); execSync(text)",
    "await ask(context, text).then(() => execSync(text))",
    "await ask(context, args.flag ? text : `again ${text}`); execSync(text)",
    "await ask(context, other === 'run' ? text : 'status'); if (other === 'run') execSync(text)",
    "await ask(context, args.sql ?? 'all'); execSync(`ls ${args.sql ?? ''}`)",
    "await ask(context, `ls${text ? ` ${text}` : ''}`); execSync(`ls ${text}`)",
    "const shown = ['ls']; if (text) shown.push(text); await ask(context, ...shown); execSync(`ls ${text}`)",
    "await ask(context, ...[text, other].filter(Boolean)); execSync(`ls ${text} ${other}`)",
    "await ask(context, /^\\w+$/.test(text) ? 'word' : text); execSync(`echo ${text}`)",
    "await ask(context, ...args.list.map((item) => `run ${item}`)); for (const item of args.list) execSync(item)",
    "await ask(context, ...args.list.filter(Boolean)); for (const item of args.list) execSync(item)",
    "await ask(context, args.list.join(' ')); execSync(args.list.join(' '))",
    "const answer = ask(context, text); await answer; execSync(text)",
    "await Promise.all([ask(context, text)]); execSync(text)",
    "if (args.flag) await ask(context, text); else await ask(context, `again ${text}`); execSync(text)",
    "try { await ask(context, text); execSync(text) } catch { return 'refused' }",
    "const yes = await ask(context, text).then(() => true, () => false); if (yes) execSync(text)",
    "if (other === 'run') await ask(context, text); if (other === 'run') execSync(text)",
    "if (!args.flag) await ask(context, text); if (args.flag) return 'dry run'; execSync(text)",
  ])("clears %s", (body) => {
    expect(lintJob(body)).toEqual([])
  })

  it.each([
    ["ask(context, text); execSync(text)", "is not awaited"],
    ["try { await ask(context, text) } catch {} execSync(text)", "goes on after a refusal"],
    ["await ask(context, text).catch(() => {}); execSync(text)", "goes on after a refusal"],
    ["execSync(text); await ask(context, text)", "comes after this call"],
    ["if (args.flag) await ask(context, text); execSync(text)", "on every path"],
    ["if (other === 'run') await ask(context, text); if (other !== 'list') execSync(text)", "on every path"],
    ["if (other === 'run') ask(context, text); if (other === 'run') execSync(text)", "is not awaited"],
    ["if (/rm /.test(text)) await ask(context, text); execSync(text)", "on every path"],
    ["if (/\\W/.test(other)) await ask(context, text); execSync(`echo ${text}`)", "on every path"],
    ["if (/\\W/.test(text)) ask(context, text); execSync(`echo ${text}`)", "is not awaited"],
    ["(async () => { if (/\\W/.test(text)) await ask(context, text) })(); execSync(`echo ${text}`)", "is not awaited"],
    ["try { if (/\\W/.test(text)) await ask(context, text) } catch {} execSync(`echo ${text}`)", "after a refusal"],
    ["if (/\\W/.test(text)) await ask(context, text).catch(() => {}); execSync(`echo ${text}`)", "after a refusal"],
    ["if (/\\W/.test(text)) await Promise.allSettled([ask(context, text)]); execSync(`echo ${text}`)", "approval"],
    ["try { await ask(context, text) } finally { execSync(text) }", "approval"],
    ["await ask(context, args.list[0]); execSync(args.list.join(' '))", "does not show the whole value"],
    ["await ask(context, other); execSync(text)", "does not show the whole value"],
    ["await ask(context, text.split(' ')[0]); execSync(text)", "does not show the whole value"],
    ["await ask(context, text.slice(0, 20)); execSync(text)", "does not show the whole value"],
    ["await ask(context, text.split(' ').slice(0, 2).join(' ')); execSync(text)", "does not show the whole value"],
    [
      "await ask(context, text.length > 80 ? text.slice(0, 80) : text); execSync(text)",
      "does not show the whole value",
    ],
    ["await ask(context, text.match(/\\w+/)[0]); execSync(text)", "does not show the whole value"],
    ["await ask(context, require('path').basename(text)); execSync(text)", "does not show the whole value"],
    ["await ask(context, new URL(text).hostname); execSync(`curl ${text}`)", "does not show the whole value"],
    ["await ask(context, text.slice(0, 4)); execSync(text.slice(0, 400))", "does not show the whole value"],
    ["if (!/^\\w+$/.test(text)) await ask(context, text); execSync(text)", "on every path"],
    ["if (/\\W/.test(text) && args.flag) await ask(context, text); execSync(`echo ${text}`)", "on every path"],
    ["if (/\\W/.test(args.list[0])) await ask(context, ...args.list); execSync(`echo ${args.list}`)", "on every path"],
    ["await ask(context, args.flag ? text : '*'); execSync(text)", "only on some paths"],
    ["await ask(context, args.flag ? text : other); execSync(text)", "only on some paths"],
    ["await ask(context, `run ${args.flag ? text : ''}`); execSync(text)", "only on some paths"],
    [
      "await ask(context, other === 'run' ? text : 'status'); if (other !== 'list') execSync(text)",
      "only on some paths",
    ],
    [
      "const shown = ['run']; if (/rm /.test(text)) shown.push(text); await ask(context, ...shown); execSync(text)",
      "only on some paths",
    ],
    [
      "await ask(context, 'run', ...[text, other].filter((item) => item.includes('rm'))); execSync(text)",
      "only on some paths",
    ],
    [
      "await ask(context, 'run', ...args.list.filter((item) => item.includes('rm'))); for (const item of args.list) execSync(item)",
      "only on some paths",
    ],
    ["await ask(context); execSync(text)", "has no patterns"],
    [
      "await context.ask({ permission: 'job', patterns: text }); execSync(text)",
      "not a request that OpenCode can show",
    ],
  ])("does not clear %s", (body, cause) => {
    expect(lintJob(body)).toMatchObject([{ rule: "shell-injection", related: remark(cause) }])
  })

  it.each([
    {},
    { permission: { job: { "*": "ask", "git *": "allow" } } },
    { permission: { job: "ask" }, agent: { build: { permission: { job: "allow" } } } },
  ])("does not clear a flow under %j", (config) => {
    const findings = lintJob("await ask(context, text); execSync(text)", config)
    expect(findings).toMatchObject([{ related: remark("passes without a prompt") }])
  })

  it.each([
    ["args.text", "execSync(value)"],
    ["args.list", "execSync(value.join(' '))"],
    ["text", "eval(value)"],
  ])("clears %s in %s when it is pasted from the advice", (value, body) => {
    const [{ advice }] = lintJob(`const value = ${value}; ${body}`, {})
    const [, statement, rule] = /Put `(.*)` before the call, and add the permission rule `(.*)`/.exec(advice)
    const config = { permission: JSON.parse(`{${rule}}`) }
    expect(lintJob(`const value = ${value}; ${statement}; ${body}`, config)).toEqual([])
  })
})
