import { expect, test } from "vitest"
import { brief, lintFiles, toolWith } from "../support/index.js"

const SESSION = `let address = "https://example.com/"
let isOpen = false
export function remember(url) { address = url; isOpen = true }
export function visit(url) { if (!isOpen) throw new Error("Open a session first"); return fetch(url) }
export const revisit = () => fetch(address)
`

const IMPORTS = {
  "at the top": (line: string) => `import * as session from "../lib/session"; ${toolWith(line)}`,
  "inside execute": (line: string) => toolWith(`const session = await import("../lib/session"); ${line}`),
}

test.each(Object.entries(IMPORTS))(
  "a module imported %s keeps its state, and the model text in it, between calls",
  (_, toolFor) => {
    const { findings } = lintFiles({
      ".opencode/lib/session.ts": SESSION,
      ".opencode/tools/a.ts": toolFor("await session.visit(url)"),
      ".opencode/tools/b.ts": toolFor("session.remember(url)"),
      ".opencode/tools/c.ts": toolFor("await session.revisit()"),
      ".opencode/tools/d.ts": toolFor("session.remember(url); await session.revisit()"),
    })
    expect(brief(findings.filter(({ sink }) => sink))).toEqual([
      "unrestricted-url .opencode/tools/a.ts:7",
      "unrestricted-url .opencode/tools/c.ts:7",
      "unrestricted-url .opencode/tools/d.ts:7",
    ])
  },
)
