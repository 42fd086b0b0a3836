import { NODE } from "./interpreters.js"
import type { Program, Programs } from "./program.js"
import { sharing, wrapper } from "./rows.js"

const PACKAGE_RUNNER: Program = {
  ...wrapper("-p --package --from --with --python -w --workspace"),
  roles: { "-c --call": "shell" },
  operands: ["package"],
}

const packageManager = sharing({
  values: "-C",
  switches: `--save-dev --save-exact --save --save-prod --save-optional --save-peer --dev --global --production --prod
    --frozen-lockfile --immutable --if-present --workspaces --workspace-root --include-workspace-root --legacy-peer-deps
    --prefer-offline --prefer-online --offline --parseable --exact --latest --peer --optional --audit --fund --parallel
    --stream --foreground-scripts --trust --analyze --provenance`,
  roles: { "--registry": "host", "--script-shell": "shell" },
  example: "--registry=…",
})

const SCRIPTS = "run run-script test t start stop restart create init"

/** `--` is what hands options on to a script. */
const nodePackageManager = (values: string, otherSubcommands: Program): Program =>
  packageManager(values, {
    runsInstalled: true,
    subcommands: {
      "exec x dlx": PACKAGE_RUNNER,
      [SCRIPTS]: packageManager(values, { separator: "forwards" }),
      "add install i ci remove rm uninstall update up upgrade view info why list ls outdated audit search publish pack":
        packageManager(values),
    },
    otherSubcommands,
  })

/** pnpm and Yarn take any other word for the name of a script. */
const SCRIPT_BY_NAME = packageManager("", { separator: "forwards" })

const BUN: Program = { ...NODE, values: "--cwd --env-file --filter", runsPackageScripts: true }

const environmentManager = sharing({
  values: `--python --group --extra --optional --with --project --directory --package --name --prefix --channel --file
    --requirement --constraint --target --format --source`,
  complete: true,
  roles: { "--index-url --extra-index-url": "host" },
  example: "--index-url=…",
})

const RUN_OPTIONS = "-p -w --name --prefix --with --python --project --directory --extra --group --env-file"

const PIP = environmentManager("-r -c -t -i", { subcommands: { install: environmentManager("-r -c -e -t -i -f") } })

/** Package managers, which also run scripts and installed programs. */
export const PACKAGE_MANAGERS: Programs = {
  "npx bunx pnpx uvx": PACKAGE_RUNNER,
  npm: nodePackageManager("-w", packageManager("-w")),
  "pnpm yarn": nodePackageManager("-F", SCRIPT_BY_NAME),
  bun: {
    ...BUN,
    subcommands: {
      x: PACKAGE_RUNNER,
      exec: { operands: ["shell"] },
      run: BUN,
      test: {
        values: "-t --test-name-pattern --timeout --reporter",
        complete: true,
        separator: "changes-meaning",
        example: "--preload=…",
      },
      "add install remove update build pm outdated info": packageManager(),
    },
  },
  pip: PIP,
  "uv poetry pipenv pipx pdm hatch pixi bundle": environmentManager("-p -C", {
    subcommands: {
      "run exec": {
        ...wrapper(`${RUN_OPTIONS} --package --with-requirements`),
        roles: { "-m --module": "module" },
        fetchesScripts: true,
      },
      pip: PIP,
      tool: { subcommands: { run: PACKAGE_RUNNER } },
    },
  }),
  "conda mamba micromamba": environmentManager("-n -p -c", { subcommands: { run: wrapper(`-n ${RUN_OPTIONS}`) } }),
  "apt apt-get": { values: "-t", roles: { "-o --option": "setting" }, complete: true, example: "-o…" },
  "brew dnf": { switches: "--cask --formula --installed --desc --assumeyes" },
  gem: { values: "-v", separator: "forwards" },
  composer: {
    values: "-d",
    switches: "--dev --prefer-dist --with-all-dependencies",
    subcommands: { "exec run run-script test": { separator: "forwards" } },
  },
}
