import type { Program, Programs } from "./program.js"

const CONTAINER_COMMAND: Program = {
  values: "-e -u -w -v -p -l -m -h -c -n",
  switches: "--rm --init --privileged --read-only --no-deps --no-TTY --service-ports",
  roles: { "--entrypoint": "entrypoint" },
  operands: ["data", "command"],
  optionsFirst: true,
  example: "--privileged",
}

const CONTAINER_SUBCOMMANDS: Programs = {
  "exec run create": CONTAINER_COMMAND,
  logs: { values: "-n", switches: "--timestamps --details" },
  "rm rmi": { switches: "--volumes" },
}

const COMPOSE: Program = {
  values: "-f -p -t",
  switches: "--build --remove-orphans --volumes --wait --force-recreate",
  subcommands: CONTAINER_SUBCOMMANDS,
}

/** Clients of databases, networks, containers and clouds. */
export const SERVICES: Programs = {
  psql: {
    values: "-d -h -p -U -v -F -P -R -L --dbname --host --port --username --set --variable --field-separator",
    complete: true,
    roles: { "-c --command": "sql", "-f --file": "input", "-o --output": "write" },
    stdin: "sql",
    example: "--command=…",
  },
  "mysql mariadb": {
    values: "-h -P -u -D -S --host --port --user --database --socket",
    complete: true,
    roles: { "-e --execute": "sql" },
    stdin: "sql",
    backslashEscapes: true,
    example: "--execute=…",
  },
  "sqlite duckdb": {
    singleDash: true,
    complete: true,
    values: "-separator -nullvalue -newline -init -vfs",
    roles: { "-cmd -c -s": "sql" },
    operands: ["data", "sql"],
    stdin: "sql",
    separator: "none",
    example: "-cmd",
  },
  "clickhouse-client clickhouse sqlcmd": { values: "-h -d -S -U -P", roles: { "-q -Q --query": "sql" }, stdin: "sql" },
  turso: { subcommands: { db: { subcommands: { shell: { operands: ["data", "sql"], stdin: "sql" } } } } },
  wrangler: { values: "-e -c", switches: "--remote", roles: { "--command": "sql" } },
  "redis-cli valkey-cli": { values: "-h -p -s -a -u -n -r -i -d", optionsFirst: true, separator: "none" },
  "pg_dump pg_restore mysqldump": { values: "-d -h -p -U -u -t -n -F -f", example: "--file=…" },
  curl: {
    values: "-A -b -c -C -D -e -E -H -K -m -r -u -U -w -x -X -y -Y -z",
    switches: `--location --fail --fail-with-body --show-error --compressed --insecure --head --include --get --globoff
      --remote-name --create-dirs --ipv4 --ipv6 --http2`,
    roles: {
      "--url": "url",
      "-o --output": "write",
      "-T --upload-file": "read",
      "-d --data --data-ascii --data-binary --json": "body",
      "-F --form": "form-field",
    },
    operands: ["url"],
    example: "--output",
  },
  wget: {
    values: "-o -a -t -T -w -U -e -i -l",
    switches: "--spider --continue --mirror",
    roles: { "-O --output-document -P --directory-prefix": "write" },
    operands: ["url"],
  },
  "yt-dlp youtube-dl": { values: "-o -f -P", switches: "--skip-download --dump-json", example: "--exec=…" },
  "open xdg-open start wslview": { values: "-a -b", operands: ["link"], separator: "none" },
  "scp sftp": { values: "-i -P -F -J -l -c", roles: { "-o": "setting" }, example: "-oProxyCommand=…" },
  rsync: {
    values: "-f --exclude --include --filter",
    roles: { "-e --rsh": "shell" },
    complete: true,
    example: "--rsh=…",
  },
  "ping traceroute dig nslookup host whois nc nmap": { values: "-c -W -w -t -i -p -m", separator: "none" },
  "docker podman nerdctl": {
    values: "-H -c -f -t -o -n",
    subcommands: { ...CONTAINER_SUBCOMMANDS, compose: COMPOSE, container: { subcommands: CONTAINER_SUBCOMMANDS } },
  },
  "docker-compose podman-compose": COMPOSE,
  "kubectl oc": {
    values: "-n -o -l -c -f -k -L -s",
    switches: "--all-namespaces --previous --show-labels --timestamps --wait --overwrite",
    example: "--server=…",
    subcommands: {
      exec: { values: "-n -c", operands: ["data", "command"], separator: "none", example: "--server=…" },
      logs: { values: "-n -c -l", switches: "--previous --timestamps --all-containers", example: "--server=…" },
    },
  },
  helm: { values: "-n -f -o", switches: "--install --wait --atomic --create-namespace", example: "--post-renderer=…" },
  gcloud: { roles: { "--command": "shell" }, separator: "none" },
  "aws gsutil az vercel flyctl fly netlify heroku": { values: "-o -g -n -a -p", separator: "none" },
  "firebase railway pulumi cdk serverless sam doctl stripe ngrok cloudflared tailscale minikube kind argocd flux": {
    values: "-o -n -p -s -e -r",
    separator: "none",
  },
  "opencode claude codex gemini aider ollama llm": { values: "-m -s -f", separator: "none" },
  "bd br jira linear": { values: "-t -p -d -s -a -l -n -m", switches: "--ready" },
  "terraform tofu": { singleDash: true, switches: "-auto-approve -destroy", separator: "none" },
  "ansible ansible-playbook": { values: "-i -e -l -t -u -m -a", example: "--extra-vars=…" },
  "systemctl journalctl launchctl pm2": { values: "-u -n -p -o -t -H -S -U -g", switches: "--user --now --system" },
}
