import { expect, test, vi } from "vitest"
import { globTest } from "../../src/config/globs.js"
import { ancestry, isInside, relativePath } from "../../src/workspace/paths.js"

vi.mock("node:path", async (original) => (await original<typeof import("node:path")>()).win32)

test("reports name files with forward slashes", () => {
  expect(relativePath("C:\\repo", "C:\\repo\\.opencode\\tools\\a.ts")).toBe(".opencode/tools/a.ts")
})

test.each([
  ["C:\\repo\\a", true],
  ["c:\\REPO\\a", true],
  ["C:\\repo\\..a", true],
  ["C:\\repo2\\a", false],
  ["C:\\repo\\..\\a", false],
  ["D:\\repo\\a", false],
  ["\\\\server\\share\\repo", false],
])("%s inside C:\\repo: %s", (path, expected) => {
  expect(isInside("C:\\repo", path)).toBe(expected)
})

test("the way up ends at the drive", () => {
  expect(ancestry("C:\\repo\\a")).toEqual(["C:\\repo\\a", "C:\\repo", "C:\\"])
})

test("globs written with forward slashes match", () => {
  expect(globTest("C:\\repo", ["packages/*/old"])("C:\\repo\\packages\\web\\old\\a.ts")).toBe(true)
})
