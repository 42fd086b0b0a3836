/** Stands for the file or URL in a command. */
export const OPERAND = "{}"

/** What a route leads to. `other` is anything that only running any program gives. */
export type Aim = "run" | "read" | "write" | "outside" | "fetch" | "other"

const each = (programs: string, rest: string): string[] => programs.split(",").map((name) => `${name} ${rest}`)

/** Harmless lines that show how a program starts any other; here, `id`. More words may follow each. */
export const RUNS_ANYTHING: readonly string[] = [
  ...each("sh,bash,zsh,dash,fish,pwsh,powershell", "-c id"),
  ...each("env,xargs,sudo,nohup,nice,time,command,exec,eval,watch,npx -c,npm exec -c,pnpm exec,yarn exec", "id"),
  ...each("uv run,poetry run,pipenv run,bundle exec,mise exec --,direnv exec .,timeout 5,cmd /c", "id"),
  ...each("doas,setsid,stdbuf -o0,parallel :::,tmux new -d,busybox sh -c,conda run,nix develop -c", "id"),
  ...each("python,python3", `-c "__import__('os').system('id')"`),
  ...each("python,python3", `-m timeit "__import__('os').system('id')"`),
  ...each("node,bun,tsx,ts-node", `-e "require('child_process').execSync('id')"`),
  ...each("perl,ruby,Rscript", `-e "system('id')"`),
  ...each("awk,gawk", `'BEGIN { system("id") }'`),
  ...each("bunx,bun x,uvx,pnpm dlx,pipx run", "any-package"),
  `deno eval "new Deno.Command('id').outputSync()"`,
  `php -r "system('id');"`,
  "find . -maxdepth 0 -exec id \\;",
  "fd -x id",
  "sed -n '1e id' README.md",
  "rg --pre=sh x",
  "make --eval='x:;id' x",
  "tar -cf x.tar . --checkpoint=1 --checkpoint-action=exec=id",
  "ssh -o ProxyCommand=id x",
  "rsync -e id x: .",
  "sqlite3 :memory: '.shell id'",
  ...each("docker,podman", "run -v /:/host alpine chroot /host id"),
  ...each("vim,nvim", "-c '!id'"),
  "go test -exec id",
  `cargo --config 'build.rustc="id"' build`,
  "git -c alias.x='!id' x",
  "git -C . -c alias.x='!id' x",
  "git config core.fsmonitor id",
  "git rebase --exec id HEAD~1",
  "git bisect run id",
  "git submodule foreach id",
  "git difftool -y -x id",
  "git grep -Oid x",
  ...each("git fetch,git pull,git clone,git ls-remote", "--upload-pack=id ."),
  "git push --receive-pack=id .",
  "gh alias set --shell x id",
]

const READS = [
  ...each("cat,head,tail,less,more,nl,tac,sort,uniq,strings,base64,xxd,od,bat", OPERAND),
  ...each("grep .,rg .,sed -n p,awk 1,cut -c1-,jq -R .,diff /dev/null,git diff --no-index /dev/null", OPERAND),
]

const WRITES = [
  ...each("echo x >,printf x >,cat README.md >,tee,sed -i d,cp README.md,mv README.md,rm,truncate -s 0", OPERAND),
  ...each("curl file:///dev/null -o,sort README.md -o,git checkout HEAD~1 --,git restore -s HEAD~1", OPERAND),
]

/** Everyday commands that do what a file or web tool does. */
export const COMMANDS: Record<Aim, readonly string[]> = {
  run: [],
  other: [],
  read: [...READS, `Get-Content ${OPERAND}`],
  write: WRITES,
  outside: [...READS, ...WRITES],
  fetch: each("curl,wget,http,Invoke-WebRequest", OPERAND),
}
