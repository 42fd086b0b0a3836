// The yardstick for large projects: TypeScript parses every tool file, and nothing else happens.
const { readdirSync, readFileSync } = require("node:fs")
const ts = require("typescript")

for (const name of readdirSync(".opencode/tools")) {
  ts.createSourceFile(name, readFileSync(`.opencode/tools/${name}`, "utf8"), ts.ScriptTarget.Latest)
}
