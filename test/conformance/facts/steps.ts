import { expect } from "vitest"
import { SHORT, type Major, type RealProject } from "../harness/index.js"
import type { Fact } from "./fact.js"

/** What differs between the versions in a call. */
export const namesOf = (major: Major) =>
  major === 1
    ? { shell: "bash", subagent: "task", path: "filePath", agentKey: "subagent_type", skillKey: "name" }
    : { shell: "shell", subagent: "subagent", path: "path", agentKey: "agent", skillKey: "id" }

/** For what OpenCode does beside a turn, and not before its end. */
export const eventually = (test: () => boolean) => expect.poll(test, { timeout: 30_000 }).toBe(true)

/** Lets the model run a command that makes a file, and asserts whether it did. */
export const shellMarks = (major: Major, runs: boolean) => async (real: RealProject) => {
  await real.call(namesOf(major).shell, { command: "touch marker" })
  expect(real.has("marker")).toBe(runs)
}

/** The short round checks the first few of a table. */
export const inRound = (facts: readonly Fact[]) => (SHORT ? facts.slice(0, 3) : facts)
