import type { Program, Programs } from "./program.js"
import { sharing } from "./rows.js"

const gh = sharing({
  values: "-R -q -L",
  switches: `--web --editor --edit-last --create-if-none --draft --fill --fill-first --fill-verbose --squash --merge
    --rebase --auto --admin --approve --request-changes --undo --patch --required --fail-fast --checkout --comments
    --recurse-submodules --remove-milestone --remove-parent --remove-type --conflict-status --generate-notes --latest
    --notes-from-tag --prerelease --verify-tag --exclude-drafts --exclude-pre-releases --cleanup-tag --clobber --public
    --private --internal --push --clone --add-readme --archived --fork --failed --exit-status --log --log-failed
    --compact --yaml --include --paginate --slurp --files --secret --locked --merged --fail-on-no-commits --include-all-branches --accept-visibility-change-consequences --include-prs --blame`,
  roles: { "--hostname": "host", "--body-file --notes-file --input": "read" },
  example: "--repo=…",
})

/** A command that posts a text, which `-F` reads from a file. */
const posting = (values: string, own: Program = {}): Program =>
  gh(values, { roles: { "-F": "read" }, example: "--body-file=FILE", ...own })

const OTHER = gh("--repo --jq --limit --format --owner --name --title --body --description --url --id", {
  complete: true,
})

const group = (subcommands: Programs): Program => gh("", { subcommands, otherSubcommands: OTHER })

const ISSUES_AND_PULLS: Programs = {
  "create new": posting("-a -b -B -H -l -m -p -r -t -T"),
  "list ls": gh("-a -A -B -H -l -m -s -S -t"),
  "edit comment": posting("-b -B -m -t"),
  "close reopen": gh("-c -r"),
  "view status checks": gh("-t -i"),
  "merge revert": posting("-A -b -t"),
  review: posting("-b", { switches: "--comment" }),
  "checkout develop": gh("-b -n"),
}

const GLAB: Program = {
  values: "-R",
  switches: "--web --draft --fill --squash --rebase --comments --push --paginate",
  roles: { "--hostname": "host" },
  example: "--repo=…",
}

/** The clients of GitHub and GitLab. One letter means different things in different subcommands. */
export const FORGES: Programs = {
  gh: group({
    alias: group({ set: gh("", { modes: { "-s --shell": { operands: ["data", "shell"] } }, switches: "--shell" }) }),
    "pr issue": group(ISSUES_AND_PULLS),
    api: gh("-f -H -X -p -t", {
      roles: { "-F --field": "form-field" },
      operands: ["endpoint"],
      example: "--input=FILE",
    }),
    release: group({
      "create new edit": posting("-n -t"),
      download: gh("-A -p", { roles: { "-D --dir -O --output": "write" } }),
      upload: gh("", { operands: ["data", "read"] }),
    }),
    repo: group({
      "create new edit": gh("-d -g -l -r -s -t -p", { switches: "--template" }),
      "list ls view sync": gh("-b -l -t", { switches: "--source" }),
      "clone fork": gh("-u", { separator: "forwards", switches: "--remote", example: "--upload-pack=…" }),
    }),
    run: group({
      "list ls": gh("-b -c -e -s -t -u -w"),
      "view rerun watch": gh("-a -j -t -i"),
      download: gh("-n -p", { roles: { "-D --dir": "write" } }),
    }),
    workflow: gh("-f -r -t", { roles: { "-F --field": "form-field" } }),
    gist: group({ "create new": gh("-d -f", { operands: ["read"] }), "edit view": gh("-d -f") }),
    search: gh("-B -H -t"),
    label: gh("-c -d -n -S -t"),
    "secret variable": gh("-a -b -e -o -r -v -t", { switches: "--user" }),
    codespace: group({ ssh: gh("-c", { operands: ["posix-line"], complete: true }) }),
  }),
  glab: {
    ...GLAB,
    subcommands: {
      "mr issue": { ...GLAB, subcommands: { "create update note": { ...GLAB, values: "-R -t -d -l -a -m" } } },
      api: { ...GLAB, values: "-f -F -H -X", operands: ["endpoint"] },
    },
  },
}
