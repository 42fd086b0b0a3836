import type { HostModel } from "../../evaluate/evaluator.js"

const CONTEXT = "opencode:context"

/** These are there for their types, and give back what they are given. */
const IDENTITIES = new Set([
  "@opencode-ai/plugin.tool",
  "@opencode-ai/plugin/tool.tool",
  "@opencode/plugin.Plugin.define",
  "@opencode/plugin/effect.Plugin.define",
  "@opencode/plugin/promise.Plugin.define",
])

const DATA = /^opencode:(?:context|options|input\.(?:directory|worktree))/

/** What the evaluator has to know of OpenCode. */
export const OPENCODE_HOST: HostModel = {
  entry: { method: "execute", context: CONTEXT },
  sdk: ["@opencode-ai/plugin", "@opencode-ai/sdk"],
  zodCopies: [
    { name: "@opencode-ai/plugin.tool.schema", library: "tool.schema" },
    { name: "@opencode-ai/plugin/tool.tool.schema", library: "tool.schema" },
  ],
  returnsArgument: (name) => IDENTITIES.has(name),
  // Code often tests for `context.ask` before it calls it.
  typeOf: (name) => (name === CONTEXT ? "object" : name === `${CONTEXT}.ask` ? "function" : undefined),
  isData: (name) => DATA.test(name),
  // A plugin's events come after it has started, so until then their stream counts as empty.
  isIdle: (name) => name.startsWith("opencode:plugin.event."),
}
