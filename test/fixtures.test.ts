import { expect, test } from "vitest"
import { brief, fixture, FIXTURES, lintFiles } from "./support/index.js"

const EXPECTED: Record<string, string[]> = {
  everyday: [
    "ungated-tool .opencode/tools/coverage.ts:4",
    "shell-injection .opencode/tools/coverage.ts:12",
    "shadows-builtin .opencode/tools/grep.ts:4",
    "missing-describe .opencode/tools/notes.ts:30",
    "sql-injection .opencode/tools/tickets.ts:12",
    "permission-bypass opencode.json:4",
    "permission-bypass opencode.json:4",
    "permission-bypass opencode.json:5",
    "ineffective-permission opencode.json:6",
  ],
  flawed: [
    "shell-injection .opencode/tools/history.ts:8",
    "missing-describe .opencode/tools/orders.ts:6",
    "weak-guard .opencode/tools/orders.ts:9",
    "ineffective-permission opencode.json:4",
    "overridden-permission opencode.json:6",
    "permission-bypass opencode.json:6",
    "self-modification opencode.json:6",
    "unknown-permission opencode.json:7",
  ],
  hardened: [],
  "team-policy": [],
  surfaces: [
    "secret-exposure .opencode/.npmrc:1",
    "invalid-config .opencode/commands/issue.md:3",
    "command-argument-injection .opencode/commands/issue.md:8",
    "ineffective-hook .opencode/plugins/guard.ts:7",
    "shell-injection .opencode/plugins/guard.ts:10",
    "invalid-config .opencode/skills/release/SKILL.md:4",
    "poisoned-instructions .opencode/skills/release/SKILL.md:8",
    "unpinned-package .opencode/tui.json:1",
    "secret-exposure opencode.json:3",
    "unpinned-package opencode.json:5",
    "invalid-config opencode.json:5",
    "remote-script opencode.json:8",
  ],
  monorepo: [
    "self-modification opencode.jsonc:4",
    "unmatchable-pattern opencode.jsonc:5",
    "unknown-permission packages/api/.opencode/agents/reviewer.md:5",
    "unrestricted-url packages/web/.opencode/tools/probe.ts:7",
  ],
  "opencode-2": [
    "ungated-tool .opencode/plugins/release.ts:15",
    "shell-injection .opencode/plugins/release.ts:19",
    "permission-bypass opencode.json:2",
    "self-modification opencode.json:2",
  ],
}

test.each(FIXTURES)("fixtures/%s gets exactly its findings", (name) => {
  const { findings, complete } = lintFiles(fixture(name))
  expect(brief(findings)).toEqual(EXPECTED[name])
  expect(complete).toBe(true)
})
