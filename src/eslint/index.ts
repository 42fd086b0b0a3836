import type { ESLint, Linter } from "eslint"
import manifest from "../../package.json" with { type: "json" }
import { rules } from "../../rules/index.js"
import { FindingCache } from "./cache.js"
import { plainTextParser } from "./plain-text.js"
import { eslintLevelOf, eslintRule, levelProcessor } from "./rule.js"

const SCRIPTS = ["**/.opencode/**/*.{js,mjs,cjs,jsx,ts,mts,cts,tsx}"]
const CONFIGS = [
  "**/{,.}opencode.{json,jsonc}",
  "**/tui.{json,jsonc}",
  "**/.opencode/.npmrc",
  "**/.opencode/{agent,mode,command,skill}{,s}/**/*.md",
  "**/.{claude,agents}/skills/**/*.md",
  "**/{AGENTS,CLAUDE,CONTEXT}.md",
]

const cache = new FindingCache()

/** The linter's rules for ESLint, with the same findings and fixes as the command. */
const plugin: ESLint.Plugin & { readonly configs: { readonly recommended: Linter.Config[] } } = {
  meta: { name: manifest.name, version: manifest.version, namespace: manifest.name },
  rules: Object.fromEntries(rules.map((rule) => [rule.id, eslintRule(rule, cache)])),
  configs: {
    // A getter, so that only those who use this config need the parser.
    get recommended() {
      return recommended()
    },
  },
}

function recommended(): Linter.Config[] {
  const processor = levelProcessor(cache)
  const parser = require("@typescript-eslint/parser") as Linter.Parser
  return [
    {
      // With no `files`, since a tool may import its code from anywhere in the project.
      name: "opencode-lint/rules",
      plugins: { [manifest.name]: plugin },
      rules: Object.fromEntries(rules.map((rule) => [`${manifest.name}/${rule.id}`, eslintLevelOf(rule.level)])),
    },
    { name: "opencode-lint/scripts", files: SCRIPTS, languageOptions: { parser }, processor },
    { name: "opencode-lint/configs", files: CONFIGS, languageOptions: { parser: plainTextParser }, processor },
  ]
}

export default plugin
