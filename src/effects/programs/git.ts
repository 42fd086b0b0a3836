import type { Program, Programs } from "./program.js"
import { sharing } from "./rows.js"

const subcommand = sharing({ complete: true })

const SELECTORS = "--author --committer --grep --since --until --after --before --max-count --skip --date --diff-filter"

/** Here `--` starts the paths, so it cannot go before a revision. */
const ofRevisions = sharing({
  complete: true,
  separator: "--end-of-options",
  roles: { "--output": "write" },
  example: "--output=FILE",
})

const HISTORY = ofRevisions(`-n -S -G -L -O -I ${SELECTORS}`)

/** These hand their operands on to another parser, and leave the separator out. */
const HANDED_ON: Program = { separator: "none" }

const fetching = sharing({
  complete: true,
  values: "-o --depth --deepen --filter --shallow-since --shallow-exclude --server-option",
  roles: { "--upload-pack --exec": "shell" },
  operands: ["remote", "data"],
  example: "--upload-pack=…",
})

const MESSAGE_FILE: Program["roles"] = { "-F --file": "read" }
const REF_FILTERS = "--sort --format --contains --no-contains --merged --no-merged --points-at"
const STRATEGY = "-X --strategy --strategy-option --cleanup"
const MERCURIAL = "-R -T --rev --repository --cwd --template --message --user"

export const GIT: Programs = {
  git: {
    values: "-C --git-dir --work-tree --namespace",
    complete: true,
    roles: { "-c": "setting" },
    commandVariables: "GIT_SSH_COMMAND GIT_EDITOR GIT_SEQUENCE_EDITOR GIT_EXTERNAL_DIFF",
    separator: "none",
    otherSubcommands: subcommand("", { separator: "none" }),
    subcommands: {
      bisect: subcommand("", { separator: "none", subcommands: { run: { operands: ["command"] } } }),
      "log show diff whatchanged rev-list diff-tree diff-index diff-files reflog": HISTORY,
      shortlog: ofRevisions("--author --grep --since --until --after --before --group"),
      "format-patch": ofRevisions("-v --subject-prefix --to --cc --base", {
        roles: { "-o --output-directory": "write" },
      }),
      difftool: ofRevisions("-t --tool", { roles: { "-x --extcmd": "shell" }, separator: "changes-meaning" }),
      merge: subcommand(`-m -s --message ${STRATEGY}`, {
        roles: MESSAGE_FILE,
        attached: "-S",
        separator: "--end-of-options",
        example: "--strategy=…",
      }),
      "cherry-pick revert": ofRevisions(`-m --mainline ${STRATEGY}`, { ...HANDED_ON, attached: "-S" }),
      rebase: subcommand(`-s -C --onto ${STRATEGY}`, {
        roles: { "-x --exec": "shell" },
        attached: "-S -r",
        separator: "--end-of-options",
        example: "--exec=…",
      }),
      "filter-branch": subcommand("-d --subdirectory-filter", {
        roles: {
          "--setup --env-filter --tree-filter --index-filter --parent-filter --msg-filter --commit-filter --tag-name-filter":
            "shell",
        },
        ...HANDED_ON,
      }),
      submodule: subcommand("-b --branch --depth --name", {
        subcommands: { foreach: { complete: true, operands: ["line-or-command"] } },
      }),
      checkout: subcommand("-b -B --orphan", { separator: "changes-meaning" }),
      "range-diff reset rev-parse": subcommand("", { separator: "changes-meaning" }),
      "blame annotate": subcommand("-L -S --since --date --ignore-rev", {
        roles: { "--contents": "read" },
        separator: "changes-meaning",
        example: "--contents=FILE",
      }),
      switch: subcommand("-c -C --create --force-create --orphan"),
      restore: subcommand("-s --source"),
      commit: subcommand("-m -C -c -t --message --author --date --fixup --squash --trailer", {
        roles: MESSAGE_FILE,
        attached: "-S -u",
      }),
      tag: subcommand(`-m -u --message ${REF_FILTERS}`, { roles: MESSAGE_FILE }),
      notes: subcommand("-m -c -C --message --ref", { roles: MESSAGE_FILE }),
      stash: subcommand("-m --message", {
        subcommands: { "list show": { ...HISTORY, ...HANDED_ON } },
      }),
      "branch for-each-ref": subcommand(`-u --set-upstream-to --count ${REF_FILTERS}`),
      grep: subcommand("-e -f -A -B -C -m --max-depth --max-count --context", {
        roles: { "-O --open-files-in-pager": "shell" },
        attached: "-O --open-files-in-pager",
        example: "--open-files-in-pager=…",
      }),
      archive: subcommand("--format --prefix", {
        roles: { "-o --output": "write", "--exec": "shell", "--add-file": "read", "--remote": "remote" },
        example: "--output=FILE",
      }),
      bundle: subcommand("", { ...HANDED_ON, subcommands: { create: { ...HISTORY, operands: ["write", "data"] } } }),
      clone: fetching("-b -j --branch --origin --reference", {
        roles: { "-u": "shell", "-c --config": "setting", "--separate-git-dir": "write" },
        operands: ["remote", "write"],
      }),
      fetch: fetching("-j --jobs"),
      "ls-remote": fetching("--sort"),
      pull: fetching(`-s ${STRATEGY}`, HANDED_ON),
      push: subcommand("-o --push-option --repo", {
        roles: { "--receive-pack --exec": "shell" },
        operands: ["remote", "data"],
        example: "--receive-pack=…",
      }),
      remote: subcommand("-t -m --track", { subcommands: { update: fetching("", HANDED_ON) } }),
      worktree: subcommand("--reason", {
        subcommands: { add: subcommand("-b -B --reason", { operands: ["write", "data"] }) },
      }),
      init: subcommand("-b --initial-branch"),
      config: subcommand("-f -t --file --type --default", { optionsFirst: true }),
      clean: subcommand("-e --exclude"),
      "ls-files": subcommand("-x -X --exclude --format"),
      "apply am": subcommand("-p -C --exclude --include --directory --whitespace"),
      "describe name-rev": subcommand("--match --exclude"),
      "add rm mv status ls-tree cat-file merge-base check-ignore show-ref show-branch cherry symbolic-ref update-ref check-ref-format hash-object verify-commit verify-tag":
        subcommand(),
    },
  },
  "hg sl": {
    values: MERCURIAL,
    complete: true,
    roles: { "--config": "setting", "--ssh --remotecmd": "shell" },
    subcommands: {
      "diff update cat annotate": { values: `-r ${MERCURIAL}`, complete: true, example: "--config=…" },
      "commit ci": { values: `-m -u -d -I -X ${MERCURIAL}`, complete: true, example: "--config=…" },
      "log history": {
        values: `-r -l -b -k -u -d -I -X --limit --keyword ${MERCURIAL}`,
        complete: true,
        example: "--config=…",
      },
    },
    example: "--config=…",
  },
  svn: { values: "-r -m -l -c", roles: { "--diff-cmd --editor-cmd": "shell" }, example: "--diff-cmd=…" },
  jj: { values: "-r -m -R -T", example: "--config=…" },
}
