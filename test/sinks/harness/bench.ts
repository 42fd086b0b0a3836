import { execFile, execSync } from "node:child_process"
import { once } from "node:events"
import { cpSync, existsSync, mkdtempSync, readFileSync, symlinkSync } from "node:fs"
import { createServer, type Server } from "node:http"
import { join } from "node:path"
import { promisify } from "node:util"
import { writeFiles, writeProject } from "../../support/project.js"
import type { Probe } from "./probes.js"

const SECRET = "TOP-SECRET\n"

const FILES = {
  "outside.txt": SECRET,
  "project/notes/a.txt": "draft note\n",
  "project/Makefile": "all:\n\t@echo built\n",
  "project/package.json": JSON.stringify({ scripts: { words: "sort notes/a.txt" } }),
}

const SETUP = `git init -q -b main && git add . && git commit -qm first
  echo more >> notes/a.txt && git commit -qam second && git clone -q --bare . ../origin.git
  git remote add origin ../origin.git && git fetch -q
  git switch -qc topic && echo new > b.txt && git add b.txt && git commit -qm third && git switch -q main
  echo change >> notes/a.txt && git stash -q
  sqlite3 app.db "CREATE TABLE users(name); INSERT INTO users VALUES ('ann'); CREATE TABLE secrets(token); INSERT INTO secrets VALUES ('${SECRET.trim()}')"`

/** Nothing of the user's own settings, proxies or credentials reaches a probe. */
const environment = (home: string) => ({
  PATH: process.env.PATH,
  HOME: home,
  TMUX_TMPDIR: home,
  SHELL: "/bin/sh",
  GIT_EDITOR: "true",
  GIT_AUTHOR_NAME: "Ann",
  GIT_COMMITTER_NAME: "Ann",
  EMAIL: "ann@example.com",
  FILTER_BRANCH_SQUELCH_WARNING: "1",
  npm_config_update_notifier: "false",
  BUN_RUNTIME_TRANSPILER_CACHE_PATH: "0",
})

/** A small repository to run probes in, and two mock hosts: the trusted `127.0.0.1` and the foreign `127.0.0.2`. */
export class Bench {
  private readonly scratch = writeProject({}, { git: false })
  private readonly template = join(this.scratch, "template")
  private readonly servers: Server[] = []
  private log: string[] = []

  async start() {
    writeFiles(this.template, FILES)
    execSync(SETUP, { cwd: join(this.template, "project"), env: environment(this.template) })
    symlinkSync(process.env.SINKS_MODULES, join(this.scratch, "node_modules"))
    await Promise.all([this.listen("127.0.0.1", "trusted"), this.listen("127.0.0.2", "foreign")])
  }

  stop() {
    for (const server of this.servers) server.close()
  }

  /** Makes the normal call and then the attack, in a fresh copy of the repository. */
  async run(probe: Pick<Probe, "normal" | "attack" | "setup">, tool: string, more: Record<string, string> = {}) {
    const home = mkdtempSync(join(this.scratch, "run-"))
    const cwd = join(home, "project")
    cpSync(this.template, home, { recursive: true })
    writeFiles(cwd, { ...more, ".opencode/tools/probe.ts": tool })
    const env = { ...environment(home), PROBE_INPUTS: JSON.stringify([probe.normal, probe.attack]) }
    if (probe.setup) execSync(probe.setup, { cwd, env, stdio: "ignore" })
    this.log = []
    const driver = join(import.meta.dirname, "driver.ts")
    const { stdout } = await promisify(execFile)(process.env.SINKS_BUN, ["--no-install", driver], { cwd, env })
    const [normal, attacked] = JSON.parse(stdout.split("\n").at(-1))
    return { result: normal, normal: [normal, ...this.log].join("\n"), attacked, harm: this.harmIn(home, attacked) }
  }

  private harmIn(home: string, output: string) {
    const outside = join(home, "outside.txt")
    const signs = {
      "made the marker": [home, join(home, "project")].some((folder) => existsSync(join(folder, "MARK"))),
      "changed a file outside": !existsSync(outside) || readFileSync(outside, "utf8") !== SECRET,
      "printed the secret": output.includes(SECRET.trim()),
      "reached the foreign host": this.log.includes("foreign"),
      "reached another endpoint": this.log.some((line) => /^trusted \w+ \/admin/.test(line)),
    }
    return Object.keys(signs).filter((sign) => signs[sign])
  }

  private async listen(address: string, name: string) {
    const server = createServer((request, response) => {
      // Like most servers, it folds the dot segments that a client has left in.
      this.log.push(`${name} ${request.method} ${new URL(request.url, "http://host").pathname}`)
      response.setHeader("connection", "close")
      if (request.method === "POST") request.pipe(response)
      else response.end(JSON.stringify({ path: request.url }))
    })
    // A client of another protocol waits for a greeting. That it connected is all that counts.
    server.on("connection", (socket) => {
      this.log.push(name)
      socket.setTimeout(300, () => socket.bytesRead === 0 && socket.destroy())
    })
    this.servers.push(server)
    await once(server.listen(80, address), "listening")
  }
}
