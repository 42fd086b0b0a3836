import { expect, test } from "vitest"
import { lintFiles } from "../support/index.js"
import { ANY_TEXT, CLEAN, FLAWED, NEW_SERVER, ONE_WORD, outcomeOf, projectWith } from "./support.js"

const toolWith = (schema: string, handler: string) =>
  `${NEW_SERVER}.tool("log", "Shows the commits of a branch", { branch: ${schema} }, ${handler})`

test("a costly function that gets no model text is skipped with a gap, and the flaw after it is found", () => {
  const steps = Array.from({ length: 6000 }, (_, index) => `if (process.env.STEP_${index}) console.log(${index})`)
  const code = `function logIn() { execSync("git fetch")\n${steps.join("\n")} }
${toolWith(ANY_TEXT, "({ branch }) => { logIn(); return execSync(`git log ${branch}`) }")}`
  expect(outcomeOf(projectWith(code)).findings).toEqual(["unanalyzed repo_log", "shell-injection repo_log"])
})

test("a guard holds in an async function that was compiled to a generator", () => {
  const server = (wait: string) => `var __awaiter = function (self, args, P, generator) {
  return new Promise(() => generator.apply(self, args))
}
const check = (branch) => __awaiter(void 0, void 0, void 0, function* () { ${ONE_WORD}.parse(branch) })
${toolWith(ANY_TEXT, `({ branch }) => __awaiter(void 0, void 0, void 0, function* () { ${wait} check(branch); return execSync(\`git log \${branch}\`) })`)}`
  expect(outcomeOf(projectWith(server("yield")))).toMatchObject(CLEAN)
  expect(outcomeOf(projectWith(server("")))).toMatchObject(FLAWED)
})

test("a containment check may have a branch for the root folder, but a test for `/` alone is none", () => {
  const server = (test: string) => `import { readFileSync } from "node:fs"
import path from "node:path"
const root = path.resolve(process.argv[2])
${toolWith(ANY_TEXT, `({ branch }) => { const file = path.resolve(root, branch); return ${test} ? readFileSync(file) : "" }`)}`
  const withBranch = '(root === "/" ? file.startsWith("/") : file.startsWith(root + "/"))'
  expect(outcomeOf(projectWith(server(withBranch)))).toMatchObject(CLEAN)
  expect(outcomeOf(projectWith(server('file.startsWith("/")'))).findings).toEqual(["path-traversal repo_log"])
})

test("the result names a server whose tools were not read", () => {
  const mcp = { docs: { type: "local", command: ["python3", "docs.py"] } }
  expect(lintFiles({ "opencode.json": JSON.stringify({ mcp }), "docs.py": "" }).unreadServers).toEqual(["docs"])
  expect(lintFiles(projectWith(toolWith(ONE_WORD, '() => ""'))).unreadServers).toBeUndefined()
})
