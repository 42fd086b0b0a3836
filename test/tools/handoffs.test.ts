import { expect, test } from "vitest"
import { lintFiles, TOOL_FILE, toolWith } from "../support/index.js"

function handoffsOf(...lines: string[]) {
  const { projects } = lintFiles({ [TOOL_FILE]: toolWith(...lines) })
  return projects[0].tools[0].handoffs.map(({ kind, to, arguments: names }) => `${kind} ${to} ${names}`)
}

test.each([
  ['require("some-client").send({ url })', "package some-client url"],
  ['Bun.spawn(["some-program", "--", url])', "program some-program url"],
  ["Bun.spawn([process.env.REPORTER, url])", "program process.env.REPORTER url"],
  ['Bun.spawn(["some-program"], { env: { TARGET: url } })', "program some-program url"],
  ['await Bun.write("/tmp/in", url); Bun.spawn(["some-program", "--from=/tmp/in"])', "program some-program url"],
  ['await Bun.write("/tmp/in", url); Bun.spawn(["python3", process.env.JOB, "/tmp/in"])', "script process.env.JOB url"],
  ['require("node:net").connect(80, "example.com").write(url)', "socket net url"],
])("%s is a handoff", (line, expected) => {
  expect(handoffsOf(line)).toEqual([expected])
})

test.each([
  'require("some-client").send("fixed")',
  'require("some-client").send(Number(url))',
  'require("node:util").inspect(url)',
  'Bun.spawn(["echo", url])',
  'Bun.spawn([process.env.REPORTER, "fixed"])',
  'await Bun.write("/tmp/in", url); Bun.spawn(["python3", process.env.JOB, "/tmp/other"])',
])("%s is none", (line) => {
  expect(handoffsOf(line)).toEqual([])
})
