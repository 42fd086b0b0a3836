// The last statement of a chain. Each of these gives its text to a shell.

const sink = (api, code) => ({ module: `import { ${api} } from "node:child_process"`, code })

export const SINKS = [
  sink("execSync", (text) => `execSync("echo " + ${text})`),
  sink("execSync", (text) => `execSync(\`git log --oneline -- \${${text}}\`, { encoding: "utf8" })`),
  sink("exec", (text) => `exec("echo " + ${text})`),
  sink("spawnSync", (text) => `spawnSync("sh", ["-c", "echo " + ${text}])`),
  sink("spawn", (text) => `spawn(\`echo \${${text}}\`, { shell: true })`),
]
