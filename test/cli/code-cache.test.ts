import { chmodSync, existsSync, readdirSync, readFileSync, statSync, truncateSync, writeFileSync } from "node:fs"
import { join } from "node:path"
import { beforeAll, expect, test } from "vitest"
import { fixture, runCli, writeProject } from "../support/index.js"

const project = writeProject(fixture("flawed"))
const lintWith = (cache: string) => runCli(project, [], { XDG_CACHE_HOME: cache })
const newCache = () => writeProject({}, { git: false })
const entriesIn = (cache: string) =>
  readdirSync(join(cache, "opencode-lint")).map((name) => join(cache, "opencode-lint", name))

const cache = newCache()
let firstRun: ReturnType<typeof runCli>
beforeAll(() => {
  firstRun = lintWith(cache)
})

test("the second run uses the cache as it is, and prints the same", () => {
  const inodes = () => entriesIn(cache).map((entry) => statSync(entry).ino)
  const before = inodes()
  expect(firstRun).toMatchObject({ status: 1, stderr: "" })
  expect(lintWith(cache)).toEqual(firstRun)
  expect(before).not.toEqual([])
  expect(inodes()).toEqual(before)
})

test.each([
  ["overwritten in part", (entry: string) => writeFileSync(entry, readFileSync(entry).fill(0xff, 200, 900))],
  ["cut short", (entry: string) => truncateSync(entry, 3)],
])("an entry that is %s is replaced", (_, damage) => {
  entriesIn(cache).forEach((entry) => damage(entry))
  const damaged = entriesIn(cache).map((entry) => readFileSync(entry))
  expect(lintWith(cache)).toEqual(firstRun)
  expect(entriesIn(cache).filter((entry, index) => readFileSync(entry).equals(damaged[index]))).toEqual([])
})

test("a cache that cannot be written changes nothing", () => {
  expect(lintWith(join(writeProject({ file: "" }, { git: false }), "file"))).toEqual(firstRun)
})

test.skipIf(process.platform === "win32")("a folder that others can reach is not used", () => {
  expect(statSync(join(cache, "opencode-lint")).mode & 0o777).toBe(0o700)
  const shared = writeProject({ "opencode-lint/note": "" }, { git: false })
  chmodSync(join(shared, "opencode-lint"), 0o777)
  expect(lintWith(shared)).toEqual(firstRun)
  expect(entriesIn(shared)).toHaveLength(1)
})

test("there is no cache inside the checkout", () => {
  expect(lintWith(join(project, ".cache"))).toEqual(firstRun)
  expect(existsSync(join(project, ".cache"))).toBe(false)
})
