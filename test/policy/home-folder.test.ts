import { describe, expect, it } from "vitest"
import { messages, permission, policy } from "./support.js"

const outside = (rules) => permission({ external_directory: rules })

describe.each([1, 2])("on OpenCode %i", (opencode) => {
  describe.each([
    ["~", "$HOME"],
    ["$HOME", "~"],
  ])("`%s` is the same folder as `%s`", (one, other) => {
    const overridden = (rules) => messages("overridden-permission", outside(rules), opencode)

    it("so a later rule cancels an earlier one", () => {
      expect(overridden({ [`${one}/.ssh/*`]: "deny", [`${other}/*`]: "allow" })).toEqual([
        expect.stringContaining("is allowed by line 5, although line 4 denies it"),
      ])
    })

    it("but not an exception, a rule for another folder, or one with its own verdict", () => {
      expect(overridden({ [`${other}/*`]: "allow", [`${one}/.ssh/*`]: "deny" })).toEqual([])
      expect(overridden({ [`${one}/.ssh/*`]: "deny", [`${other}/notes/*`]: "allow" })).toEqual([])
      expect(overridden({ [`${one}/.ssh/*`]: "deny", [`${other}/*`]: "deny" })).toEqual([])
    })

    it("in the team's policy too", () => {
      const limit = policy({ calls: { external_directory: { [`${one}/.ssh/*`]: "deny" } } })
      const broken = (rules) =>
        messages(
          "policy-violation",
          { ...limit, ...permission({ bash: "deny", task: "deny", external_directory: rules }) },
          opencode,
        )
      expect(broken({ "*": "deny", [`${other}/*`]: "allow" })).toEqual([
        expect.stringContaining("can reach `~/.ssh/*`"),
      ])
      expect(broken({ "*": "allow", [`${other}/.ssh/*`]: "deny" })).toEqual([])
    })
  })
})

it("OpenCode 2 matches a command's `~` and `$HOME` as they are written", () => {
  const files = permission({ bash: { "$HOME/bin/wipe *": "deny", "~/bin/*": "allow" } })
  expect(messages("overridden-permission", files, 2)).toEqual([])
})
