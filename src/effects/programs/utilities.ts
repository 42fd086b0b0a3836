import type { Programs } from "./program.js"

/** File utilities, search tools, build tools and linters. */
export const UTILITIES: Programs = {
  "cat tac nl base64 strings xxd": { complete: true, values: "-w -l", operands: ["read"], harmless: true },
  "head tail": { complete: true, values: "-n -c --lines --bytes", operands: ["read"], harmless: true },
  "rm rmdir unlink shred trash": { complete: true, operands: ["delete"], example: "--recursive" },
  cp: { complete: true, roles: { "-t": "write" }, operands: ["read", "write"], example: "--target-directory=…" },
  "mv ln": { complete: true, roles: { "-t": "write" }, operands: ["write"], example: "--target-directory=…" },
  "tee touch truncate mkdir": { complete: true, values: "-m -s -d -t", operands: ["write"], harmless: true },
  "chmod chown chgrp": { complete: true, operands: ["data", "write"], example: "--recursive" },
  "ls du df stat file": { complete: true, values: "-I -B --max-depth --format --exclude" },
  wc: { complete: true, example: "--files0-from=FILE" },
  tree: { values: "-L -I -P", switches: "--dirsfirst --gitignore --noreport --prune", example: "-o" },
  sort: { complete: true, values: "-k -t", roles: { "-o --output": "write" }, example: "--output=FILE" },
  "diff cmp patch": { complete: true, values: "-U -C -x -I -L -i -d --label --exclude", example: "--from-file=FILE" },
  "grep egrep fgrep zgrep": {
    values: "-e -f -A -B -C -m -d --regexp --file --include --exclude --exclude-dir --max-count --context",
    complete: true,
    example: "--file=FILE",
  },
  "rg ag ack": {
    values: `-e -f -g -t -T -A -B -C -m -M -r -j -d -E --regexp --file --glob --iglob --type --type-not --type-add
      --context --after-context --before-context --max-count --max-columns --max-depth --max-filesize --replace --color
      --sort --sortr --threads --encoding --ignore-file --field-match-separator`,
    complete: true,
    example: "--pre=…",
  },
  "ast-grep sg": {
    values: "-p -r -l -c -A -B -C -j -k",
    switches: "--files-with-matches --update-all --debug-query",
    example: "--rewrite=…",
  },
  find: {
    singleDash: true,
    switches: "-l -h -p -o -a -not -or -and -print -print0 -prune -empty -delete",
    roles: { "-exec -execdir": "command" },
    separator: "none",
    ignoresSeparator: true,
    example: "-delete",
  },
  "fd fdfind": { values: "-e -t -d -E -S", switches: "--glob --full-path --absolute-path", example: "--exec=…" },
  "jq yq": {
    complete: true,
    values: "-f -L -o --indent",
    pairs: "--arg --argjson --rawfile --slurpfile",
    example: "--from-file",
  },
  "tar bsdtar": {
    values: "-f -C -T -X --file --directory --exclude --strip-components",
    dashOptional: true,
    complete: true,
    example: "--checkpoint-action=exec=…",
  },
  "gzip gunzip zcat pigz bzip2 bunzip2 xz unxz lzma zstd unzstd lz4 brotli": { complete: true, values: "-o -S -T" },
  "zip unrar 7z": { complete: true, values: "-x -i -P", separator: "none" },
  unzip: { complete: true, values: "-x -P", roles: { "-d": "write" }, separator: "none" },
  "kill pkill killall pgrep lsof ps man": { complete: true, values: "-s -p -u -o -i" },
  "ffmpeg ffprobe magick convert": {
    singleDash: true,
    switches: "-y -n -an -vn -show_format -show_streams",
    separator: "none",
  },
  "pandoc pdftotext tesseract exiftool libreoffice soffice": { values: "-o -f -t -l -V -M", separator: "none" },
  "openssl gpg": { singleDash: true, switches: "-noout -text", roles: { "-connect": "url" }, separator: "none" },
  "make gmake just task": { values: "-C -f -j -I -d", separator: "none", example: "--eval=…" },
  "cargo rustc rustfmt": {
    values: "-p -F -j -Z -o",
    switches: "--release --workspace --lib --locked --offline --all-features --all-targets",
    separator: "none",
    example: "--config=…",
  },
  "go gofmt golangci-lint": {
    singleDash: true,
    switches: "-v -race -cover -short -w -l -u -d -x",
    separator: "none",
    example: "-exec=…",
    subcommands: { run: { singleDash: true, switches: "-v -race", operands: ["script"] } },
  },
  "gcc g++ cc clang clang++ cmake javac mvn gradle gradlew swift xcodebuild flutter dart mix": {
    values: "-o -I -L -B -S -G -c -f -p -cp -pl -scheme -project -workspace -destination -configuration",
    separator: "none",
  },
  "java dotnet": {
    singleDash: true,
    complete: true,
    values: "-cp -classpath",
    roles: { "-jar": "script" },
    operands: ["script"],
    subcommands: { "add build new publish restore test": { values: "-c -f -o -p", separator: "none" } },
  },
  "pytest py.test unittest": { values: "-k -m -p -c -o -n -W", switches: "--collect-only --lf --cov", example: "-p…" },
  "vitest jest mocha playwright phpunit rspec": {
    values: "-t -c -g -r",
    switches: "--run --coverage --headed --passWithNoTests --runInBand --bail",
    separator: "none",
    example: "--config=…",
  },
  "eslint prettier biome oxlint stylelint tsc markdownlint": {
    values: "-c -f -o -p",
    switches: "--noEmit --pretty --cache --list-different",
    separator: "none",
    example: "--config=…",
  },
  "ruff black isort flake8 pylint pyflakes mypy pyright py_compile bandit semgrep shellcheck rubocop": {
    values: "-c -f -o -e -p",
    switches: "--strict --ignore-missing-imports --outputjson",
  },
  "turbo nx lerna vite next astro webpack esbuild prisma drizzle-kit knip madge repomix tox nox alembic bazel ninja": {
    values: "-c -o -p -t -e -F -C -j",
    separator: "none",
    example: "--config=…",
  },
  "comby tokei cloc ctags bat eza rtk sd": { values: "-l -e -f -o -t -d -r" },
  "objdump readelf nm gdb lldb strace ltrace r2 binwalk tshark tcpdump": {
    values: "-j -M -p -r -Y -T -e -i -w -ex",
    separator: "none",
  },
  "xcrun codesign screencapture say espeak notify-send sox mpv vlc code": {
    values: "-v -o -r -t -u -i",
    separator: "none",
  },
  "pdflatex xelatex latexmk typst dot mmdc plantuml qpdf pdftoppm inkscape": {
    values: "-o -i -f -l -r",
    separator: "none",
  },
  "brew apt apt-get dnf gem composer": { values: "-o -t", switches: "--cask" },
}
