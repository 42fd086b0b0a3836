import type { Programs } from "./program.js"
import { wrapper } from "./rows.js"

const COMMAND_OPTION = { "-c --command": "shell" } as const

/** Programs that start other commands. */
export const RUNNERS: Programs = {
  eval: { operands: ["posix-line"] },
  watch: { values: "-n --interval", complete: true, operands: ["posix-line"], modes: { "-x --exec": wrapper("-n") } },
  "source .": { operands: ["script"] },
  nix: { roles: { "--command -c": "command", "--expr": "code" }, switches: "--impure --refresh", example: "--expr" },
  "nix-shell": { values: "-p -A -I", roles: { "--run --command": "shell" } },
  "su sg": { values: "-s -g -G", roles: COMMAND_OPTION, separator: "forwards" },
  runuser: { values: "-s -g -G -u", roles: COMMAND_OPTION, modes: { "-u --user": { operands: ["command"] } } },
  script: { roles: COMMAND_OPTION, complete: true, operands: ["data", "command"] },
  "sudo doas": wrapper("-u -g -h -p -C -D -R -T -U -r -t --user --group --chdir"),
  "gosu su-exec chroot taskset chrt": wrapper("", "data"),
  env: { ...wrapper("-u -C --unset --chdir"), roles: { "-S --split-string": "posix-line" } },
  "nohup setsid unbuffer busybox cross-env command builtin chronic valgrind firejail proxychains torsocks": wrapper(),
  exec: wrapper("-a"),
  time: { ...wrapper("-f --format"), roles: { "-o --output": "write" } },
  caffeinate: wrapper("-t -w"),
  "xvfb-run": wrapper("-n -s -f -e -p -w"),
  "nice ionice": wrapper("-n -c --adjustment"),
  stdbuf: wrapper("-i -o -e"),
  "strace ltrace": { ...wrapper("-e -p -s -u"), roles: { "-o": "write" } },
  "timeout gtimeout": wrapper("-s -k --signal --kill-after", "data"),
  flock: { ...wrapper("-w -E --timeout", "data"), roles: COMMAND_OPTION },
  "dotenv dotenvx doppler infisical op mise asdf devbox rbenv pyenv fnm volta": {
    subcommands: { "run exec x": { ...wrapper("-e -f -p -c"), roles: { "--command": "shell" } } },
  },
  direnv: { subcommands: { exec: wrapper("", "data") } },
  wsl: wrapper("-d -u --distribution --user --cd"),
  xargs: {
    ...wrapper("-n -P -d -L -a -s -E --max-args --max-procs --delimiter"),
    attached: "-i -l -e",
    roles: { "-I --replace": "placeholder" },
    operands: ["command-for-input"],
  },
  parallel: { values: "-j -n -N --jobs", complete: true, operands: ["shell", "data"] },
  "hyperfine concurrently": {
    values: "-w -r -n -m -M",
    roles: { "--prepare --setup --cleanup": "shell" },
    operands: ["shell"],
  },
  "watchexec entr": { values: "-w -e -i -f", complete: true, operands: ["posix-line"] },
  nodemon: { values: "-w -e -i", roles: { "-x --exec": "shell" }, operands: ["script"] },
  ssh: {
    values: "-b -B -c -D -e -F -I -i -J -L -l -m -O -p -P -Q -R -S -W -w",
    roles: { "-o": "setting", "-E": "write" },
    operands: ["data", "posix-line"],
    stdin: "shell",
    example: "-oProxyCommand=…",
  },
  sshpass: wrapper("-p -f"),
  adb: {
    values: "-s -H -P -t",
    subcommands: { "shell exec-out": { operands: ["posix-line"] }, pull: { operands: ["data", "write"] } },
    otherSubcommands: { separator: "none" },
    separator: "none",
  },
}
