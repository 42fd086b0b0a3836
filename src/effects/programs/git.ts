import type { Program, Programs } from "./program.js"

const SELECTORS = "--author --committer --grep --since --until --after --before --max-count --skip --date --diff-filter"

const subcommand = (values: string, rest: Program = {}): Program => ({ values, complete: true, ...rest })

/** Here `--` starts the paths, so it cannot go before a revision. */
const ofRevisions = (values: string, example?: string): Program =>
  subcommand(values, { separator: "--end-of-options", roles: { "--output": "write" }, example })

export const GIT: Programs = {
  git: {
    values: "-C -m -n --git-dir --work-tree --namespace --sort --format",
    complete: true,
    roles: { "-c": "setting" },
    separator: "none",
    subcommands: {
      "log show diff shortlog whatchanged rev-list diff-tree reflog format-patch": ofRevisions(
        `-n -S -G -L -O -o ${SELECTORS}`,
        "--output=FILE",
      ),
      "merge cherry-pick revert": ofRevisions("-m -s -X --onto --strategy --message", "--strategy=…"),
      rebase: { ...ofRevisions("-s -X --onto --strategy", "--exec=…"), roles: { "--exec": "shell" } },
      bisect: subcommand("", { separator: "none", subcommands: { run: { operands: ["command"] } } }),
      submodule: subcommand("-b --branch --depth --name", {
        subcommands: { foreach: { operands: ["line-or-command"] } },
      }),
      "checkout range-diff reset rev-parse": subcommand("-b -B --orphan", { separator: "none" }),
      "blame annotate": subcommand("-L -S --since --date", { separator: "none", example: "--contents=FILE" }),
      "switch restore": subcommand("-c -C -s --create --source"),
      commit: subcommand("-m -F -C -c -t --message --file --author --date --fixup --squash --trailer"),
      "tag stash notes": subcommand("-m -F --message --sort --format --contains --points-at --merged"),
      "branch for-each-ref": subcommand("-u --sort --format --count --contains --merged --no-merged --points-at"),
      grep: subcommand("-e -f -A -B -C -m --max-depth --max-count", { example: "--open-files-in-pager=…" }),
      archive: subcommand("--format --prefix", { roles: { "-o --output": "write" }, example: "--output=FILE" }),
      "clone fetch pull ls-remote": subcommand("-b -o -j --branch --depth --origin --filter --reference", {
        example: "--upload-pack=…",
      }),
      push: subcommand("-o --push-option --repo", { example: "--receive-pack=…" }),
      "worktree remote init": subcommand("-b -B -t --reason --initial-branch"),
      config: subcommand("-f --file --type --default", { optionsFirst: true }),
      "add rm mv status clean apply ls-files ls-tree cat-file merge-base describe check-ignore show-ref":
        subcommand("-e -x --exclude --match"),
    },
  },
  "hg svn jj sl": { values: "-r -m -R -T -l -b -d", example: "--config=…" },
  "gh glab": {
    values: "-R -t -b -B -H -F -f -l -a -A -L -S -s -q -X -r -p -n -T -e --json",
    switches: `--squash --merge --rebase --auto --admin --draft --web --fill --comments --paginate --approve --log
      --log-failed --patch --exit-status --undo --request-changes --public --private --internal`,
    roles: { "--hostname": "url" },
    example: "--repo=…",
  },
}
