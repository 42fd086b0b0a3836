import type { Program, Programs } from "./program.js"
import { wrapper } from "./rows.js"

/** A new pane of a terminal, and the keys that are typed into one. */
const PANE: Program = {
  values: "-n -d -x -y",
  switches: "--floating --in-place --close-on-exit --start-suspended --new-window --horizontal --right --bottom",
  operands: ["command"],
}
const KEYS: Program = { values: "-p", operands: ["shell"] }

const FORMATTED: Program = { values: "-t -c -d", roles: { "-F": "tmux-format" }, harmless: true }

/** Terminal multiplexers. */
export const TERMINALS: Programs = {
  screen: {
    ...wrapper("-S -t -c -h -p -T -Logfile"),
    modes: { "-X": { operands: [], subcommands: { stuff: KEYS, "exec screen": wrapper() } } },
    harmless: true,
  },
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
    values: "-L -S -f",
    roles: { "-c": "shell" },
    harmless: true,
    otherSubcommands: FORMATTED,
    subcommands: {
      "run-shell run if-shell if pipe-pane pipep": { values: "-t -d -c", operands: ["shell"] },
      "new-session new new-window neww split-window splitw respawn-pane respawnp respawn-window respawnw display-popup popup":
        {
          values: "-t -e -x -y -l -w",
          roles: { "-s -n -c -F": "tmux-format" },
          operands: ["line-or-command"],
        },
      "send-keys send": { values: "-t -N", operands: ["shell"] },
      "display-message display rename-session rename rename-window renamew": {
        ...FORMATTED,
        operands: ["tmux-format"],
      },
      "save-buffer saveb": { values: "-b", operands: ["write"] },
      "load-buffer loadb": { values: "-b -t", operands: ["read"] },
      "source-file source": { operands: ["source"] },
    },
  },
}
