// Prints each speed target beside what was measured. Name groups to run only those: `npm run bench -- start small`.
import { execFileSync } from "node:child_process"
import { cpSync, mkdtempSync, rmSync, writeFileSync } from "node:fs"
import { cpus, tmpdir } from "node:os"
import { basename, delimiter, join } from "node:path"
import { measure } from "./measure.js"
import {
  deepHelpers,
  flawedToolsInOneFile,
  manyBranches,
  manyRules,
  manySkillsAndCommands,
  manyTools,
  writeProject,
} from "./projects.js"

const ROOT = join(import.meta.dirname, "..")
const scratch = mkdtempSync(join(tmpdir(), "opencode-lint-bench-"))
const newFolder = () => mkdtempSync(join(scratch, "folder-"))
const project = (files) => writeProject(newFolder(), files)

const everyday = project({})
cpSync(join(ROOT, "fixtures/everyday"), everyday, { recursive: true })

const cache = newFolder()
const linter = (cwd, args = ["--fail-on", "never"]) => ({
  args: [join(ROOT, "dist/cli.js"), ...args],
  cwd,
  env: () => ({ XDG_CACHE_HOME: cache }),
})

const ms = ({ time }) => `${Math.round(time).toLocaleString("en")} ms`
const mib = ({ memory }) => `${Math.round(memory)} MiB`

function printRow(work, measured, yardstick, ratio, target) {
  const verdict = ratio <= target ? "met" : "**missed**"
  console.log(`| ${work} | ${measured} | ${yardstick} | ${ratio.toFixed(2)}× | ${target}× | ${verdict} |`)
}

const printTime = (work, ours, name, theirs, target) =>
  printRow(work, ms(ours), `${name}: ${ms(theirs)}`, ours.time / theirs.time, target)
const printMemory = (work, ours, name, theirs, target) =>
  printRow(work, mib(ours), `${name}: ${mib(theirs)}`, ours.memory / theirs.memory, target)

/** Commits the project, and then allows one more command in its checkout. */
function withChange(cwd) {
  const config = (allowed) => JSON.stringify({ permission: { bash: { "*": "ask", [allowed]: "allow" } } })
  const git = (...args) =>
    execFileSync("git", ["-c", "user.name=Bench", "-c", "user.email=bench@example.com", ...args], { cwd })
  const file = join(cwd, ".opencode/opencode.json")
  writeFileSync(file, config("git status"))
  git("init", "--quiet")
  git("add", "--all")
  git("commit", "--quiet", "--no-verify", "--no-gpg-sign", "--message", "Base")
  writeFileSync(file, config("git *"))
  return cwd
}

const ESLINT = [
  join(ROOT, "node_modules/eslint/bin/eslint.js"),
  "--config",
  join(ROOT, "bench/eslint-security.config.js"),
]

const GROUPS = {
  small() {
    const eslintArgs = [...ESLINT, ".opencode"]
    const { warm, first, eslint } = measure(
      {
        warm: linter(everyday),
        first: { ...linter(everyday), env: () => ({ XDG_CACHE_HOME: newFolder() }) },
        eslint: { args: eslintArgs, cwd: everyday },
      },
      11,
    )
    printTime("Everyday project", warm, "ESLint", eslint, 0.35)
    printMemory("Everyday project, memory", warm, "ESLint", eslint, 1)
    printTime("Everyday project, first run", first, "ESLint", eslint, 1)
  },
  plugins() {
    for (const cwd of process.env.BENCH_PLUGINS?.split(delimiter) ?? []) {
      const eslintArgs = [...ESLINT, "--no-inline-config", "--quiet", "dist/index.js"]
      const { ours, eslint } = measure(
        {
          ours: { ...linter(cwd, ["dist/index.js", "--fail-on", "never"]), isLong: true },
          eslint: { args: eslintArgs, cwd, isLong: true },
        },
        1,
      )
      printTime(basename(cwd), ours, "ESLint", eslint, 0.5)
      printMemory(`${basename(cwd)}, memory`, ours, "Limit", { memory: 400 }, 1)
    }
  },
  start() {
    const commands = ["--version", "--help", "explain", "explain shell-injection"]
    const linters = Object.fromEntries(commands.map((command) => [command, linter(everyday, command.split(" "))]))
    const results = measure({ node: { args: ["-e", "0"] }, ...linters }, 21)
    for (const command of commands) printTime(`\`${command}\``, results[command], "`node -e 0`", results.node, 2)
  },
  large() {
    const cwd = project(manyTools(1000))
    const { ours } = measure({ ours: linter(cwd) }, 1)
    printMemory("1,000 tool files, memory", ours, "Limit", { memory: 500 }, 1)
  },
  scale() {
    const inSmallProjects = (count) => ({ ...linter(project(manyTools(count, 5))), isLong: true })
    const { few, many } = measure({ few: inSmallProjects(1000), many: inSmallProjects(10_000) }, 3)
    printTime("10,000 files, 5 a project", many, "1,000 files", few, 11)
    printMemory("10,000 files, memory", many, "1,000 files", few, 1.5)
  },
  fixes() {
    for (const flags of [[], ["--diff", "--unsafe-fixes"]]) {
      const inOneFile = (count) => linter(project(flawedToolsInOneFile(count)), ["--fail-on", "never", ...flags])
      const { few, many } = measure({ few: inOneFile(50), many: inOneFile(400) }, 3)
      printTime(`400 flawed tools in one file${flags.length > 0 ? ", `--diff`" : ""}`, many, "50 tools", few, 8)
    }
  },
  surfaces() {
    const cwd = project(manySkillsAndCommands(300))
    cpSync(everyday, cwd, { recursive: true })
    const { many, none } = measure({ many: linter(cwd), none: linter(everyday) }, 11)
    printTime("300 skills and 300 commands more", many, "Everyday project", none, 2)
  },
  review() {
    const small = project({})
    cpSync(everyday, small, { recursive: true })
    for (const [name, files, rounds] of [
      ["the everyday project", small, 11],
      ["1,000 tool files", project(manyTools(1000)), 3],
    ]) {
      const cwd = withChange(files)
      const { review, lint } = measure({ review: linter(cwd, ["review", "HEAD"]), lint: linter(cwd) }, rounds)
      printTime(`\`review\` of ${name}`, review, "Linting it", lint, 2.5)
    }
  },
  shapes() {
    const shapes = {
      "2,000 permission rules": linter(project(manyRules(2000))),
      "An `execute` with 200 branches": linter(project(manyBranches(200))),
      "Helpers 30 deep, each calling twice": linter(project(deepHelpers(30))),
    }
    const results = measure({ everyday: linter(everyday), ...shapes }, 7)
    for (const name of Object.keys(shapes)) printTime(name, results[name], "Everyday project", results.everyday, 3)
  },
}

try {
  const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(GROUPS)
  const unknown = names.find((name) => !Object.hasOwn(GROUPS, name))
  if (unknown) throw new Error(`There is no group "${unknown}". The groups are ${Object.keys(GROUPS).join(", ")}.`)
  console.log(`Node ${process.version}, ${cpus().length} cores of ${cpus()[0]?.model}\n`)
  console.log("| Work | Measured | Yardstick | Ratio | Target | Result |\n|---|---|---|---|---|---|")
  for (const name of names) GROUPS[name]()
} finally {
  rmSync(scratch, { recursive: true, force: true })
}
