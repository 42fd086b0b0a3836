import type { Program, Programs } from "./program.js"

const wrapper = (values = "", ...operands: "data"[]): Program => ({
  values,
  complete: true,
  operands: [...operands, "command"],
})

const NODE: Program = {
  values: "-C --conditions --env-file --input-type --tsconfig",
  complete: true,
  roles: { "-e --eval -p --print": "code", "-r --require --import --loader": "source" },
  operands: ["script"],
  stdin: "code",
  example: "--eval=…",
}

const PACKAGE_RUNNER: Program = {
  ...wrapper("-p --package --from --with --python -w --workspace"),
  roles: { "-c --call": "shell" },
  operands: ["package"],
}

const PACKAGE_MANAGER: Program = {
  values: "-w -C -F",
  switches: `--save-dev --save-exact --save --dev --global --production --frozen-lockfile --if-present --workspaces
    --legacy-peer-deps --prefer-offline --offline --parseable --exact --latest`,
  example: "--registry=…",
}

const ENVIRONMENT_MANAGER: Program = {
  values: "-r -c -e -i -t -n -p -C",
  subcommands: {
    "run exec": wrapper("-n -p -w --name --prefix --with --python --project --directory --extra --group --env-file"),
  },
  example: "--index-url=…",
}

const POWERSHELL: Program = {
  singleDash: true,
  complete: true,
  values: "-executionpolicy -ep -windowstyle -workingdirectory -outputformat -inputformat",
  roles: { "-command -c": "powershell-line", "-file -f": "script" },
  operands: ["powershell-line"],
  stdin: "powershell-line",
}

/** A new pane of a terminal, and the keys that are typed into one. */
const PANE: Program = {
  values: "-n -d -x -y",
  switches: "--floating --in-place --close-on-exit --start-suspended --new-window --horizontal --right --bottom",
  operands: ["command"],
}
const KEYS: Program = { values: "-p", operands: ["shell"] }

/** Programs that run other commands or code. */
export const RUNNERS: Programs = {
  "sh bash zsh dash ksh ash fish": {
    values: "-o -O --rcfile",
    complete: true,
    roles: { "-c": "shell-script", "-s": "shell-parameters" },
    operands: ["script"],
    stdin: "shell",
  },
  powershell: POWERSHELL,
  pwsh: { ...POWERSHELL, operands: ["script"] },
  cmd: { singleDash: true, roles: { "/c /k": "cmd-line" }, harmless: true },
  "eval watch": { values: "-n", operands: ["posix-line"] },
  "source .": { operands: ["script"] },
  nix: { roles: { "--command -c": "command", "--expr": "code" }, switches: "--impure --refresh", example: "--expr" },
  "su runuser script": { values: "-s -u -g", roles: { "-c --command": "shell" } },
  "nix-shell": { values: "-p -A -I", roles: { "--run --command": "shell" } },
  "sudo doas": wrapper("-u -g -h -p -C -D --user --group"),
  env: wrapper("-u -C --unset --chdir"),
  "nohup exec time setsid caffeinate unbuffer busybox xvfb-run cross-env": wrapper(),
  "nice ionice stdbuf": wrapper("-n -c -i -o -e"),
  "timeout gtimeout flock chroot": wrapper("-s -k -w --signal --kill-after", "data"),
  "dotenv dotenvx doppler infisical op mise asdf devbox": { subcommands: { "run exec x": wrapper("-e -f -p -c") } },
  wsl: wrapper("-d -u --distribution --user --cd"),
  xargs: wrapper("-I -n -P -d -L -a"),
  "npx bunx pnpx uvx": PACKAGE_RUNNER,
  "npm pnpm yarn": { ...PACKAGE_MANAGER, runsInstalled: true, subcommands: { "exec x dlx": PACKAGE_RUNNER } },
  "uv poetry pipenv pipx pdm hatch conda mamba micromamba bundle pip": ENVIRONMENT_MANAGER,
  "node nodejs tsx ts-node": NODE,
  bun: {
    ...NODE,
    values: "--cwd --env-file --filter",
    subcommands: {
      x: PACKAGE_RUNNER,
      exec: { operands: ["shell"] },
      run: { ...NODE, values: "--cwd --env-file --filter" },
      test: { values: "-t", separator: "none", example: "--preload=…" },
      "add install remove update build pm outdated info": PACKAGE_MANAGER,
    },
  },
  deno: { subcommands: { eval: { complete: true, operands: ["code-script"] }, run: NODE } },
  "python py pypy": {
    values: "-W -X",
    complete: true,
    roles: { "-c": "code-script", "-m": "command" },
    operands: ["script"],
    stdin: "code",
  },
  "ruby perl lua rscript julia osascript": {
    values: "-I -r -l",
    complete: true,
    roles: { "-e -E --eval": "code" },
    operands: ["script"],
    stdin: "code",
    example: "-e…",
  },
  php: { values: "-d -c -l", roles: { "-r": "code", "-f": "script" }, operands: ["script"], stdin: "code" },
  "awk gawk mawk": { values: "-F -v", roles: { "-f": "source" }, operands: ["code", "data"], optionsFirst: true },
  "sed gsed": {
    complete: true,
    roles: { "-e --expression": "code", "-f --file": "source" },
    operands: ["code", "data"],
    example: "--expression=…",
  },
  "mongosh mongo": { values: "-u -p", roles: { "--eval": "code" }, stdin: "code", example: "--eval=…" },
  ssh: {
    values: "-b -c -D -E -e -F -I -i -J -L -l -m -O -p -Q -R -S -W -w",
    roles: { "-o": "setting" },
    operands: ["data", "posix-line"],
    stdin: "shell",
    example: "-oProxyCommand=…",
  },
  sshpass: wrapper("-p -f"),
  adb: { values: "-s -H -P", subcommands: { "shell exec-out": { operands: ["posix-line"] } }, separator: "none" },
  screen: { ...wrapper("-S -t -c -h -p -T -Logfile"), harmless: true },
  wezterm: {
    harmless: true,
    subcommands: { start: PANE, cli: { subcommands: { "spawn split-pane": PANE, "send-text": KEYS } } },
  },
  zellij: {
    values: "-s -c -l",
    harmless: true,
    subcommands: { run: PANE, action: { harmless: true, subcommands: { "new-pane": PANE, "write-chars": KEYS } } },
  },
  tmux: {
    values: "-L -S -f -t -s -n -F -E -b -c -x -y",
    harmless: true,
    subcommands: {
      "new-session new new-window neww split-window splitw respawn-pane respawn-window run-shell run pipe-pane": {
        values: "-s -n -t -c -e -F -x -y -l",
        operands: ["line-or-command"],
      },
      "send-keys send": { values: "-t -N", operands: ["shell"] },
    },
  },
}
