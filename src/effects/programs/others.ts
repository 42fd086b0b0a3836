import type { Programs } from "./program.js"
import { running, UNLISTED, withRoles } from "./rows.js"

const COMPILERS = `zig nim crystal ghc cabal stack ocaml dune opam scala sbt kotlinc lein clj elixir erl rebar gleam
  haxe odin swiftc nasm tinygo emcc wasm-pack wasm-opt wasmtime rustup meson ctest conan vcpkg xmake msbuild nuget ant
  pod fastlane xcodegen pio platformio arduino-cli esptool forge cast hardhat solc protoc buf sqlc lake lean coqc`
const CHECKERS = `clang-format clang-tidy cppcheck swiftlint swiftformat ktlint detekt phpstan psalm phpcs phpcbf pint
  pest php-cs-fixer stylua luacheck shfmt hadolint actionlint yamllint sqlfluff tflint vale codespell cspell dprint taplo
  nixfmt goimports gofumpt staticcheck gosec govulncheck gotestsum basedpyright ty autopep8 yapf radon vulture coverage
  pre-commit lefthook commitlint vue-tsc svelte-check tsgo cypress ava nyc bats k6 jscpd depcruise`
const SCANNERS = `trivy grype syft gitleaks trufflehog snyk osv-scanner checkov tfsec codeql pip-audit slither nuclei
  nikto sqlmap ffuf gobuster subfinder amass masscan hydra john hashcat yara checksec radare rabin jadx apktool`
const BUILDERS = `rollup parcel tsup rspack nuxt nuxi ng expo eas convex storybook typedoc shadcn tailwindcss sass hugo
  jekyll zola mkdocs sphinx-build mdbook quarto marp jupyter papermill dbt dvc mlflow flyway liquibase goose dbmate`
const CONVERTERS = `mogrify identify mutool pdfinfo pdfimages pdftk ocrmypdf markitdown docling weasyprint
  rsvg-convert cwebp pngquant optipng svgo sips mediainfo whisper piper edge-tts espeak-ng afplay aplay paplay ffplay
  drawio d2 tectonic lualatex bibtex biber iconv xmllint xsltproc mlr xsv qsv csvcut dasel`
const OPERATORS = `terragrunt packer vault consul nomad kustomize skaffold eksctl k3d istioctl multipass virsh
  lxc restic borg sops age ssh-keygen ssh-keyscan mtr ufw iptables nmcli supervisorctl mount pacman yum
  apk snap flatpak winget choco scoop dpkg rpm nixos-rebuild home-manager act tea git-lfs wt hf huggingface-cli`
const SEARCHERS = "locate mdfind ugrep rga difft delta scc lsd exa dust tldr ddgs ddgr googler qmd zoekt cscope"

/** Programs that are known by name, and by the few words that they run or call. */
export const OTHERS: Programs = {
  [[COMPILERS, CHECKERS, SCANNERS, BUILDERS, CONVERTERS, OPERATORS, SEARCHERS].join(" ")]: UNLISTED,
  artisan: withRoles({ "--execute": "code" }),
  "manage.py django-admin": { ...UNLISTED, subcommands: { shell: withRoles({ "-c --command": "code" }) } },
  rails: running("runner r", "code"),
  rake: withRoles({ "-e -E -p --execute": "code" }),
  "wp drush": running("eval ev php:eval", "code"),
  "emacs emacsclient octave": withRoles({ "-e --eval": "code" }),
  "vim nvim vi view ex": {
    values: "-i -T -t -q",
    roles: { "-c --cmd": "code", "-S -u": "source" },
    modes: { "--": { operands: [] } },
    complete: true,
    operands: ["editor-file"],
    example: "--cmd",
  },
  "gdb lldb": withRoles({ "-ex -iex --eval-command -o --one-line": "code" }),
  "gnuplot r": withRoles({ "-e": "code" }),
  "rclone crontab": { separator: "none" },
  "blender freecad godot": withRoles({ "--python-expr": "code", "--python --script": "source" }),
  "agent-browser playwright-cli": {
    ...UNLISTED,
    subcommands: { "open goto navigate": { ...UNLISTED, operands: ["url"] }, "eval run-code": { operands: ["code"] } },
  },
  "chromium chromium-browser chrome google-chrome firefox msedge lynx w3m lighthouse aria2c httpie xh": {
    ...UNLISTED,
    switches:
      "--headless --dump-dom --new-window --new-tab --incognito --screenshot --print-to-pdf --kiosk -dump -source",
    operands: ["url"],
  },
}
