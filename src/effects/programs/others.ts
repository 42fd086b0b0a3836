import type { Program, Programs } from "./program.js"

/** A public program of which only this is known: like most, it takes a word that starts with a dash for an option. */
export const UNLISTED: Program = { unlisted: true, separator: "none" }

const withRoles = (roles: Program["roles"]): Program => ({ ...UNLISTED, roles })

const running = (subcommands: string, ...operands: NonNullable<Program["operands"]>): Program => ({
  ...UNLISTED,
  subcommands: { [subcommands]: { ...UNLISTED, operands } },
})

const COMPILERS = `zig nim crystal ghc cabal stack ocaml dune opam scala sbt kotlinc lein clj elixir erl rebar gleam
  haxe odin swiftc nasm tinygo emcc wasm-pack wasm-opt wasmtime rustup meson ctest conan vcpkg xmake msbuild nuget ant
  pod fastlane xcodegen pio platformio arduino-cli esptool forge cast hardhat solc protoc buf sqlc lake lean coqc`
const CHECKERS = `clang-format clang-tidy cppcheck swiftlint swiftformat ktlint detekt phpstan psalm phpcs phpcbf pint
  pest php-cs-fixer stylua luacheck shfmt hadolint actionlint yamllint sqlfluff tflint vale codespell cspell dprint taplo
  nixfmt goimports gofumpt staticcheck gosec govulncheck gotestsum basedpyright ty autopep8 yapf radon vulture coverage
  pre-commit lefthook commitlint vue-tsc svelte-check tsgo cypress ava nyc bats k6 hyperfine jscpd depcruise`
const SCANNERS = `trivy grype syft gitleaks trufflehog snyk osv-scanner checkov tfsec codeql pip-audit slither nuclei
  nikto sqlmap ffuf gobuster subfinder amass masscan hydra john hashcat yara checksec radare rabin jadx apktool`
const BUILDERS = `rollup parcel tsup rspack nuxt nuxi ng expo eas convex storybook typedoc shadcn tailwindcss sass hugo
  jekyll zola mkdocs sphinx-build mdbook quarto marp jupyter papermill dbt dvc mlflow flyway liquibase goose dbmate`
const CONVERTERS = `mogrify identify gs mutool pdfinfo pdfimages pdftk ocrmypdf markitdown docling weasyprint
  rsvg-convert cwebp pngquant optipng svgo sips mediainfo whisper piper edge-tts espeak-ng afplay aplay paplay ffplay
  drawio d2 tectonic lualatex bibtex biber iconv xmllint xsltproc mlr xsv qsv csvcut dasel`
const OPERATORS = `terragrunt packer vagrant vault consul nomad kustomize skaffold eksctl k3d istioctl multipass virsh
  lxc rclone restic borg sops age ssh-keygen ssh-keyscan mtr ufw iptables nmcli crontab supervisorctl mount pacman yum
  apk snap flatpak winget choco scoop dpkg rpm nixos-rebuild home-manager act tea git-lfs wt hf huggingface-cli`
const SEARCHERS = "locate mdfind ugrep rga difft delta scc lsd exa dust tldr ddgs ddgr googler qmd zoekt cscope"

/** Programs that are known by name, and by the few words that they run or call. */
export const OTHERS: Programs = {
  [[COMPILERS, CHECKERS, SCANNERS, BUILDERS, CONVERTERS, OPERATORS, SEARCHERS].join(" ")]: UNLISTED,
  artisan: withRoles({ "--execute": "code" }),
  "manage.py django-admin": { ...UNLISTED, subcommands: { shell: withRoles({ "-c --command": "code" }) } },
  "rails rake": running("runner", "code"),
  "wp drush": running("eval", "code"),
  "emacs emacsclient octave": withRoles({ "-e --eval": "code" }),
  "vim nvim": withRoles({ "-c --cmd": "code" }),
  "blender freecad godot": withRoles({ "--python-expr": "code", "--python --script": "source" }),
  "agent-browser playwright-cli": {
    ...UNLISTED,
    subcommands: { "open goto navigate": { ...UNLISTED, operands: ["url"] }, "eval run-code": { operands: ["code"] } },
  },
  "chromium chromium-browser chrome google-chrome firefox msedge lynx w3m lighthouse aria2c httpie xh": {
    ...UNLISTED,
    switches: "--headless --dump-dom --new-window --new-tab --incognito -dump",
    operands: ["url"],
  },
  bq: running("query", "sql"),
  "snowsql snow trino dolt cockroach usql": withRoles({ "-q --query -e --execute -c --command": "sql" }),
  supabase: { ...UNLISTED, subcommands: { db: running("query", "sql") } },
}
