import { describe, expect, test } from "vitest"
import { lintFiles } from "../support/index.js"
import {
  ANY_TEXT,
  CLEAN,
  configWith,
  FLAWED,
  logTool,
  NEW_SERVER,
  ONE_WORD,
  outcomeOf,
  projectWith,
  RUN_LOG,
  SERVER,
} from "./support.js"

describe("a server is found where it is made", () => {
  const STARTS: Record<string, (register: string) => string> = {
    "under import.meta.main": (register) => `if (import.meta.main) { ${register} }`,
    "in a command's action": (register) => `import { program } from "commander"
program.command("serve").action(async () => { ${register} })
program.parse()`,
    "in the handler of a route": (register) => `import express from "express"
express().post("/mcp", (request, response) => { ${register} })`,
    "in an exported function": (register) => `export default function create({ config }) { ${register} }`,
    "in a class that a framework makes": (register) => `export class Repo { async start() { ${register} } }`,
    "behind a container": (register) => `import { container } from "tsyringe"
const SETUP = Symbol("setup")
container.register(SETUP, { useFactory: () => ({ run() { ${register} } }) })
container.resolve(SETUP).run()`,
  }

  test.each(Object.entries(STARTS))("%s", (_, start) => {
    expect(outcomeOf(projectWith(start(logTool(ANY_TEXT, NEW_SERVER))))).toMatchObject(FLAWED)
    expect(outcomeOf(projectWith(start(logTool(ONE_WORD, NEW_SERVER))))).toMatchObject(CLEAN)
  })

  test("once, where each transport makes its own", () => {
    const code = `const create = () => { const server = ${NEW_SERVER}; ${logTool()} }\nif (process.env.PORT) create()\nelse create()`
    expect(outcomeOf(projectWith(code))).toMatchObject(FLAWED)
  })

  test("with each of a long list of tools apart from the others", () => {
    const names = Array.from({ length: 150 }, (_, index) => `t${index}`)
    const entry = (name: string) =>
      `{ name: "${name}", about: "Shows the commits of ${name}", input: { branch: ${name === "t140" ? ANY_TEXT : ONE_WORD} } }`
    const code = `const server = ${NEW_SERVER}
for (const { name, about, input } of [${names.map(entry).join(",\n")}].filter(({ name }) => !process.env[name]))
  server.tool(name, about, input, ${RUN_LOG})`
    const { tools, findings } = outcomeOf(projectWith(code))
    expect(tools).toHaveLength(150)
    expect(findings).toEqual(["shell-injection repo_t140"])
  })
})

describe("a server whose tools cannot be found does not pass", () => {
  const LOST: Record<string, [string, RegExp]> = {
    "a package registers them": [`import { addAll } from "repo-tools"\naddAll(${NEW_SERVER})`, /No tools were found/],
    "a file is missing": [`import { addAll } from "./built.js"\naddAll(${NEW_SERVER})`, /no file for the import/],
    "a file has a syntax error": ["const = 1", /syntax error/],
    "the handler comes from a package": [
      `import { log } from "repo-tools"\n${NEW_SERVER}.tool("log", "Shows the commits", {}, log)`,
      /handler could not be evaluated/,
    ],
    "a name is computed": [`${NEW_SERVER}.tool(process.env.NAME, "Shows the commits", {}, () => "")`, /names of some/],
  }

  test.each(Object.entries(LOST))("%s", (_, [code, message]) => {
    const { findings, complete } = lintFiles(projectWith(code))
    expect(findings.map(({ rule }) => rule)).toEqual(["unanalyzed"])
    expect(findings[0].message).toMatch(message)
    expect(complete).toBe(false)
  })

  test("it speaks the protocol by hand", () => {
    const code = 'process.stdin.on("data", (line) => JSON.parse(line).method === "tools/call" && console.log(line))'
    expect(outcomeOf({ "opencode.json": configWith(), [SERVER]: code }).places).toEqual(["unanalyzed opencode.json:5"])
  })

  test("it has not been built", () => {
    const { places } = outcomeOf({ "opencode.json": configWith({}, ["node", "dist/index.js"]) })
    expect(places).toEqual(["unanalyzed opencode.json:5"])
  })

  test("no caller of the registration is found, and its tools are checked all the same", () => {
    const code = `${NEW_SERVER}.tool("status", "Shows what has changed", () => "")\nexport function addLog(server) { ${logTool()} }`
    const { tools, findings } = outcomeOf(projectWith(code))
    expect(tools).toEqual(["repo_log", "repo_status"])
    expect(findings.toSorted()).toEqual(["shell-injection repo_log", "unanalyzed"])
  })

  test("model text enters a service that an unseen caller supplies", () => {
    const code = `export const create = (git) =>
  ${NEW_SERVER}.tool("log", "Shows the commits of a branch", { branch: ${ANY_TEXT} }, ({ branch }) => git.log(branch))`
    expect(outcomeOf(projectWith(code)).findings).toEqual(["unanalyzed repo_log"])
  })
})
