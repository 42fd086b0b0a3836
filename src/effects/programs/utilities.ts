import type { Program, Programs, Role } from "./program.js"

/** A program with no harmful option, whose operands are all files. */
const onFiles = (role: Role, values = ""): Program => ({ complete: true, values, operands: [role], harmless: true })

const listed = (values: string, rest: Program = {}): Program => ({ complete: true, values, ...rest })

const INTO_FOLDER: Program = { roles: { "-t --target-directory": "write" }, example: "--target-directory=…" }

const TAR_COMMANDS: Program["roles"] = {
  "-I --use-compress-program --to-command -F --info-script --new-volume-script --rsh-command": "shell",
  "--checkpoint-action": "setting",
}

const CONTEXT = "-A -B -C -m --context --after-context --before-context --max-count"

/** File utilities, archivers and search tools. */
export const UTILITIES: Programs = {
  "cat rev": onFiles("read"),
  tac: onFiles("read", "-s"),
  nl: onFiles("read", "-b -n -s -v -w -i -l"),
  "base64 base32 fold fmt": onFiles("read", "-w"),
  strings: onFiles("read", "-n -t -e"),
  xxd: { ...onFiles("read", "-l -c -g -s"), operands: ["read", "write"] },
  "od hexdump": onFiles("read", "-A -t -N -j -n"),
  cut: onFiles("read", "-b -c -d -f"),
  "head tail": onFiles("read", "-n -c --lines --bytes"),
  uniq: { ...onFiles("read", "-f -s -w"), operands: ["read", "write"] },
  "rm rmdir unlink trash": listed("", { operands: ["delete"], example: "--recursive" }),
  shred: listed("-n -s", { operands: ["delete"], example: "--remove" }),
  cp: listed("-S", {
    ...INTO_FOLDER,
    operands: ["read"],
    lastOperand: "write",
    modes: { "-t --target-directory": { lastOperand: "read" } },
  }),
  install: listed("-m -o -g", { ...INTO_FOLDER, operands: ["read"], lastOperand: "write" }),
  "mv ln": listed("-S", { ...INTO_FOLDER, operands: ["write"] }),
  tee: onFiles("write"),
  touch: onFiles("write", "-d -t -r"),
  truncate: onFiles("write", "-s -r"),
  "mkdir mkfifo": onFiles("write", "-m"),
  "chmod chown chgrp": listed("", { operands: ["data", "write"], example: "--recursive" }),
  dd: { harmless: true, complete: true, roles: { "if=": "read", "of=": "write" } },
  ls: listed("-I -T -w --format --ignore"),
  du: listed("-B -d -t --max-depth --exclude"),
  df: listed("-B -t -x"),
  stat: listed("-c --format --printf"),
  file: listed("-e -F -m"),
  wc: listed("", { example: "--files0-from=FILE" }),
  tree: {
    values: "-L -I -P",
    switches: "--dirsfirst --gitignore --noreport --prune --du --matchdirs",
    roles: { "-o": "write" },
    example: "-o",
  },
  sort: listed("-k -t -S -T", {
    roles: { "-o --output": "write", "--compress-program": "shell" },
    example: "--output=FILE",
  }),
  diff: listed("-U -C -x -X -I -L -F -W --label --exclude", { operands: ["filtered"], example: "--from-file=FILE" }),
  cmp: listed("-i -n"),
  patch: listed("-p -i -d -F", {
    roles: { "-o --output": "write" },
    operands: ["write", "data"],
    example: "--output=FILE",
  }),
  "grep egrep fgrep zgrep": listed(`-e -f -d -D --regexp --file --include --exclude --exclude-dir ${CONTEXT}`, {
    example: "--file=FILE",
  }),
  rg: listed(
    `-e -f -g -t -T -M -r -j -d -E --regexp --file --glob --iglob --type --type-not --type-add --max-columns --max-depth
      --max-filesize --replace --color --sort --sortr --threads --encoding --ignore-file --field-match-separator ${CONTEXT}`,
    { roles: { "--pre --hostname-bin": "source" }, example: "--pre=…" },
  ),
  "ag ack": listed("-G -g -m --ignore --ignore-dir --depth --max-count", {
    roles: { "--pager": "shell" },
    example: "--pager=…",
  }),
  "ast-grep sg": {
    values: "-p -r -l -c -A -B -C -j -k",
    switches: "--files-with-matches --update-all --debug-query",
    example: "--rewrite=…",
  },
  find: {
    singleDash: true,
    switches: `-l -h -p -o -a -not -or -and -print -print0 -prune -empty -delete -depth -xdev -mount -ls -quit -true
      -readable -writable -executable -daystart -noleaf`,
    roles: { "-exec -execdir -ok -okdir": "command", "-fprint -fprint0 -fprintf -fls": "write" },
    modes: { "-delete": { operands: ["delete"] } },
    separator: "none",
    example: "-delete",
  },
  "fd fdfind": listed(
    `-e -t -d -E -S -c -j -o --extension --type --max-depth --min-depth --exact-depth --exclude --size --color
      --changed-within --changed-before --max-results --base-directory --search-path --owner --ignore-file --format`,
    { roles: { "-x -X --exec --exec-batch": "command" }, example: "--exec=…" },
  ),
  jq: listed("-L --indent", {
    pairs: "--arg --argjson --rawfile --slurpfile",
    operands: ["data", "filtered"],
    modes: { "--args --jsonargs": { operands: ["data"] } },
    example: "--from-file",
  }),
  yq: listed("-o -p -I --indent", {
    pairs: "--arg --argjson",
    modes: { "-i --inplace --in-place": { operands: ["data", "write"] } },
    example: "--from-file",
  }),
  sd: listed("-f -n", { operands: ["data", "data", "write"], modes: { "-p --preview": { operands: [] } } }),
  "tar bsdtar gtar": listed("-f -C -T -X -b --file --directory --exclude --strip-components --transform", {
    roles: TAR_COMMANDS,
    modes: {
      "-c -r -u --create --append --update": { roles: { ...TAR_COMMANDS, "-f --file": "write" } },
      "-x --extract --get": { roles: { ...TAR_COMMANDS, "-C --directory": "write" } },
    },
    dashOptional: true,
    example: "--checkpoint-action=exec=…",
  }),
  "gzip gunzip pigz bzip2 bunzip2 xz unxz lzma": listed("-S -T", {
    operands: ["write"],
    modes: { "-c --stdout -l --list -t --test": { operands: [] } },
  }),
  "zcat bzcat xzcat lz4": listed(""),
  "zstd unzstd brotli": listed("", { roles: { "-o": "write" } }),
  zip: listed("-x -i -P -b -n", {
    roles: { "-TT --unzip-command": "shell", "-O --out": "write" },
    operands: ["write", "data"],
    separator: "changes-meaning",
    example: "--unzip-command=…",
  }),
  "unrar 7z 7za 7zz": listed("", { attached: "-o -p -x -i", separator: "changes-meaning" }),
  unzip: listed("-x -P", { roles: { "-d": "write" }, separator: "none" }),
  kill: listed("-s -n"),
  "pkill pgrep": listed("-u -U -g -P -s -t --signal"),
  killall: listed("-s -u"),
  lsof: listed("-p -u -c -i"),
  ps: listed("-p -o -C -U --sort", { separator: "none" }),
  man: listed("-s -S -M -L", {
    roles: { "-P --pager -H --html": "shell" },
    attached: "-H --html",
    example: "--pager=…",
  }),
  openssl: {
    singleDash: true,
    switches: `-noout -text -nodes -new -x509 -d -e -a -base64 -hex -binary -salt -pbkdf2 -pubin -pubout -dates -subject
      -issuer -fingerprint -showcerts -brief -md5 -sha1 -sha256 -sha512 -r`,
    roles: { "-connect": "url", "-out -keyout": "write", "-engine": "source" },
    separator: "none",
  },
  gpg: {
    values: "-r -u --recipient --local-user --homedir --passphrase --passphrase-fd --default-key",
    complete: true,
    roles: { "-o --output": "write", "--keyserver": "host" },
    separator: "changes-meaning",
  },
  bat: { values: "-l -r -H", switches: "--plain --number", roles: { "--pager": "shell" }, example: "--pager=…" },
  tokei: { values: "-e -o -t -s", switches: "--files --compact" },
  eza: { values: "-L -I -s", switches: "--tree --git --git-ignore --icons" },
  "comby cloc ctags rtk": { separator: "none" },
}
