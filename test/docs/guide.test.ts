import { mkdirSync, readFileSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { expect, test } from "vitest"
import { Repository } from "../adoption/repository.js"
import { CLI, fixture, REPOSITORY } from "../support/index.js"

const guide = readFileSync(join(REPOSITORY, "docs/guide.md"), "utf8")

/** The flawed project, with the built command where an installed one would be. Offline, npx can start no other. */
function installed() {
  const repository = new Repository({ ...fixture("flawed"), ".gitignore": "node_modules\n", "package.json": "{}\n" }, { npm_config_offline: "true" })
  const folder = join(repository.root, "node_modules/.bin")
  mkdirSync(folder, { recursive: true })
  writeFileSync(join(folder, "opencode-lint"), `#!/bin/sh\nexec "${process.execPath}" "${CLI}" "$@"\n`, { mode: 0o755 })
  repository.commit()
  return repository
}

test("each command of the guide exits as it says, and the last before a sample prints that sample", () => {
  const repository = installed()
  const blocks = [...guide.matchAll(/```(sh|text)\n([^]*?)\n```/g)]
  let printed = ""
  for (const [, language, text] of blocks) {
    if (language === "text") expect(printed).toContain(text)
    for (const line of language === "sh" ? text.split("\n") : []) {
      const { status, output } = repository.run(line)
      expect(status, `${line}\n${output}`).toBe(line.endsWith("# exits 1") ? 1 : 0)
      printed = output
    }
  }
  expect(printed).toContain("No findings.")
}, 300_000)
