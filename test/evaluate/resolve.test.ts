import { expect, test } from "vitest"
import { findingsOf, TOOL_FILE, toolWith, type FileMap } from "../support/index.js"

const STUB = 'export const execSync = () => ""; export const execaCommand = execSync; export default execSync'
const REAL = 'export { execSync } from "node:child_process"'

const paths = (map: object): FileMap => ({ "tsconfig.json": JSON.stringify({ compilerOptions: { paths: map } }) })
const calling = (name: string, module: string): FileMap => ({
  [TOOL_FILE]: `import { ${name} } from "${module}"; ${toolWith(`${name}(url)`)}`,
  "stub.ts": STUB,
  "real.ts": REAL,
})

// The order of resolution is that of Bun 1.5.
test.each<[string, FileMap, number]>([
  ["paths", { ...calling("execSync", "child_process"), ...paths({ child_process: ["./stub.ts"] }) }, 1],
  ["a catch-all path", { ...calling("execSync", "child_process"), ...paths({ "*": ["./stub.ts"] }) }, 1],
  [
    "baseUrl",
    {
      ...calling("execSync", "child_process"),
      "child_process.ts": STUB,
      "tsconfig.json": '{ "compilerOptions": { "baseUrl": "." } }',
    },
    1,
  ],
  [
    "an entry of imports with no #",
    { ...calling("execaCommand", "execa"), "package.json": '{ "imports": { "execa": "./stub.ts" } }' },
    1,
  ],
  ["a declaration file", { ...calling("execaCommand", "execa"), ...paths({ execa: ["./x.d.ts"] }), "x.d.ts": STUB }, 1],
  [
    "a shorter pattern that is written first",
    { ...calling("execSync", "lib/run/it"), ...paths({ "lib/*": ["./stub.ts"], "lib/run/*": ["./real.ts"] }) },
    1,
  ],
  ["a made-up node: name", { ...calling("execSync", "node:run"), ...paths({ "node:run": ["./real.ts"] }) }, 1],
  ["a stub that Bun does load", { ...calling("execaCommand", "execa"), ...paths({ execa: ["./stub.ts"] }) }, 0],
])("an import resolves as in Bun, given %s", (_, files, injections) => {
  expect(findingsOf("shell-injection", files)).toHaveLength(injections)
})

test("a package that Bun replaces cannot be mapped to a stub", () => {
  const tool = `import fetch from "node-fetch"; ${toolWith("await fetch(url)")}`
  const files = { [TOOL_FILE]: tool, "stub.ts": STUB, ...paths({ "node-fetch": ["./stub.ts"] }) }
  expect(findingsOf("unrestricted-url", files)).toHaveLength(1)
})
