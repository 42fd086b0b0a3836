import type { Program, Programs } from "./program.js"
import { sharing } from "./rows.js"

const cargo = sharing({
  values: `-p -F -j -Z --package --features --jobs --target --target-dir --manifest-path --profile --bin --test --bench
    --example --exclude --message-format --color --limit --registry --git --path --version`,
  complete: true,
  roles: { "--config": "setting" },
  separator: "forwards",
  example: "--config=…",
})

const go = sharing({
  singleDash: true,
  switches: "-v -race -cover -short -w -l -u -d -x -a -n -m -s -e -t -c -failfast -benchmem -trimpath -deps -src -fast",
  roles: { "-exec -toolexec -vettool": "shell", "-o -coverprofile": "write" },
  separator: "changes-meaning",
  example: "-exec=…",
})

/** Some of these drop the words after `--`, so it is not advised. */
const checker = sharing({
  values: `--config --format --reporter --rule --ext --ignore-pattern --ignore-path --max-warnings --parser --log-level
    --stdin-filename --stdin-filepath --stdin-file-path --testNamePattern --testPathPattern --grep --filter --project --dir
    --root --timeout --workers --retries --shard --group --testsuite --tag --example --target --module --outDir`,
  complete: true,
  separator: "changes-meaning",
  example: "--config=…",
})

const pythonChecker = sharing({
  values: `--config --config-file --rcfile --select --extend-select --ignore --exclude --include --disable --enable
    --line-length --max-line-length --format --output-format --target-version --python-version --stdin-filename --lang
    --pattern --severity --except`,
  complete: true,
})

const taskRunner = (values: string): Program => ({ values, separator: "forwards", example: "--config=…" })

/** Compilers, build tools, test runners and linters. */
export const BUILD_TOOLS: Programs = {
  "make gmake": {
    values: "-C -I -o -W --directory --include-dir",
    complete: true,
    roles: { "-f --file --makefile": "source", "-E --eval": "code" },
    operands: ["make-goal"],
    example: "--eval=…",
  },
  just: {
    values: "-f -d --justfile --working-directory",
    complete: true,
    pairs: "--set",
    roles: { "-c --command": "command", "--shell": "shell" },
    separator: "changes-meaning",
    example: "--command",
  },
  task: {
    values: "-d -t -o -C --dir --taskfile --output",
    complete: true,
    separator: "forwards",
    example: "--taskfile=…",
  },
  cargo: cargo("", {
    subcommands: {
      // What follows `--` here goes to the project's own program.
      "run r": cargo("", { separator: "changes-meaning" }),
      "add remove search info install update build check doc tree": cargo("", { separator: "changes-meaning" }),
    },
  }),
  "rustc rustfmt": { values: "-C -L -l", roles: { "-o --out-dir": "write" }, separator: "changes-meaning" },
  "go gofmt golangci-lint": go("", { subcommands: { run: go("", { operands: ["script"] }) } }),
  "gcc g++ cc c++ clang clang++": {
    values: "-I -L -B -D -U -x -l -include -isystem",
    complete: true,
    roles: { "-o": "write", "-wrapper": "shell" },
    separator: "none",
    example: "-wrapper",
  },
  cmake: {
    values: "-B -S -G -D -t",
    switches: "--fresh --clean-first",
    roles: { "-P": "source" },
    separator: "forwards",
  },
  javac: { values: "-d -cp -classpath -sourcepath -source -target", separator: "none", example: "-J…" },
  "mvn mvnw": { singleDash: true, values: "-f -pl -rf -s -p -t", complete: true, separator: "none", example: "-D…" },
  "gradle gradlew": {
    values: "-p -x -b",
    switches: "--info --stacktrace --offline --continue --parallel --scan --daemon",
    roles: { "-I --init-script": "source" },
    separator: "none",
    example: "--init-script=…",
  },
  xcodebuild: { singleDash: true, switches: "-alltargets -showbuildsettings -showdestinations", separator: "none" },
  "swift flutter dart mix": { values: "-o", switches: "--release --coverage --parallel --trace", separator: "none" },
  "java dotnet": {
    singleDash: true,
    complete: true,
    values: "-cp -classpath",
    roles: { "-jar": "script" },
    operands: ["script"],
    subcommands: { "add build new publish restore test": { values: "-c -f -o -p", separator: "none" } },
  },
  // pytest looks for `-p` in the whole line before it parses it.
  "pytest py.test": {
    values: "-k -m -c -o -n -W -r",
    switches: "--lf --ff --last-failed --cov --co --exitfirst --pdb --showlocals --strict-markers --pyargs",
    roles: { "-p": "source", "--basetemp": "delete", "--junitxml --junit-xml": "write" },
    separator: "none",
    example: "-p…",
  },
  unittest: { values: "-k -s -p -t", switches: "--failfast --buffer --locals" },
  vitest: checker("-t -c -r"),
  "jest playwright": checker("-t -c -g"),
  mocha: checker("-g -t -R", { roles: { "-r --require": "source" }, separator: "none" }),
  phpunit: checker("-c -d"),
  rspec: checker("-e -t -f", { roles: { "-r --require": "source", "-o --out": "write" } }),
  eslint: checker("-c -f", { roles: { "-o --output-file": "write" } }),
  "prettier biome": checker(),
  "oxlint stylelint": checker("-c -f"),
  markdownlint: checker("-c -i -p", { roles: { "-o --output": "write" } }),
  tsc: checker("-p -t -m", { separator: "none" }),
  "ruff flake8 py_compile": pythonChecker(),
  "black isort": pythonChecker("-l"),
  pylint: pythonChecker("-d -e -f -j", {
    roles: { "--init-hook": "code" },
    separator: "none",
    example: "--init-hook=…",
  }),
  "mypy pyright": pythonChecker("-p -m"),
  pyflakes: pythonChecker(),
  bandit: pythonChecker("-c -f -s -t -x", { roles: { "-o --output": "write" } }),
  semgrep: pythonChecker("-c -f -e -l", { roles: { "-o --output": "write" } }),
  shellcheck: pythonChecker("-f -e -i -s -S -o"),
  rubocop: pythonChecker("-c -f", { roles: { "-r --require": "source", "-o --out": "write" } }),
  "turbo nx lerna": taskRunner("-F -p -t"),
  "tox nox": taskRunner("-e -s -c -k"),
  bazel: taskRunner("-c -j"),
  ninja: { values: "-C -j -f -k -t", separator: "changes-meaning" },
  "vite next astro webpack esbuild prisma drizzle-kit knip madge repomix": {
    values: "-p -o",
    separator: "none",
    example: "--config=…",
  },
  alembic: {
    values: "-c -m -n -x",
    switches: "--autogenerate --sql",
    separator: "changes-meaning",
    example: "--config=…",
  },
}
