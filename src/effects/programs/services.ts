import type { Program, Programs } from "./program.js"

const UNITS: Program = {
  values: "-n -p -o -t -M",
  switches: "--user --now --system --failed --full --plain --value --wait --runtime",
  roles: { "-H --host": "host" },
}

const GCLOUD: Program = {
  roles: { "--command": "shell" },
  switches: "--async --tunnel-through-iap",
  separator: "forwards",
}

const COPIES: Program = { operands: ["copy-from"], lastOperand: "copy-to" }

/** Clients of networks, clouds and other services. */
export const SERVICES: Programs = {
  curl: {
    values: `-A -b -C -e -E -m -P -Q -r -t -u -U -w -X -y -Y -z --request --user --user-agent --cookie --referer --range
      --max-time --connect-timeout --max-filesize --max-redirs --retry --retry-delay --retry-max-time --limit-rate
      --write-out --data-raw --form-string --url-query --oauth2-bearer --aws-sigv4 --cacert --capath --cert --key
      --netrc-file --noproxy --proxy-user --proto --proto-redir --interface --unix-socket --mail-from --mail-rcpt`,
    complete: true,
    roles: {
      "--url": "url",
      "-x --proxy --preproxy --socks5 --socks5-hostname --connect-to --resolve": "host",
      "-o --output": "write",
      "--output-dir -D --dump-header -c --cookie-jar --trace --trace-ascii --stderr": "log",
      "-T --upload-file -K --config": "read",
      "-d --data --data-ascii --data-binary --data-urlencode --json -H --header": "body",
      "-F --form": "form-field",
    },
    operands: ["url"],
    example: "--output",
    privileged:
      /^(?:-[a-zA-Z]*[udFTnb]|--(?:user|netrc.*|cookie|oauth2-bearer|data.*|json|form|upload-file)|(?:-X)?(?:POST|PUT|PATCH|DELETE))$|^[\w-]*(?:auth|token|key|cookie)[\w-]*:/i,
  },
  wget: {
    values: `-t -T -w -U -l -A -R -D -Q --tries --timeout --wait --user-agent --level --accept --reject --domains --header
      --user --password --http-user --http-password --referer --method --post-data --body-data --limit-rate`,
    complete: true,
    roles: {
      "-O --output-document -P --directory-prefix": "write",
      "-o --output-file -a --append-output": "log",
      "-i --input-file --post-file --body-file": "read",
      "-e --execute": "setting",
      "--use-askpass": "shell",
    },
    operands: ["url"],
    example: "--use-askpass=…",
    privileged:
      /^--(?:(?:http-)?(?:user|password)|post-|method)|^(?:--header=)?[\w-]*(?:auth|token|key|cookie)[\w-]*:/i,
  },
  "yt-dlp youtube-dl": {
    values: "-f -S",
    switches: `--dump-json --dump-single-json --flat-playlist --extract-audio --simulate --write-subs --write-sub
      --write-auto-subs --write-auto-sub --write-info-json --write-thumbnail --list-subs --list-formats --get-title`,
    roles: { "--exec --exec-before-download --netrc-cmd": "shell", "-o --output -P --paths": "write" },
    operands: ["remote"],
    example: "--exec=…",
  },
  "open xdg-open start wslview": { values: "-a -b", operands: ["link"], separator: "none" },
  "scp sftp": {
    values: "-i -P -F -J -l -c",
    roles: { "-o": "setting", "-S -D": "shell" },
    ...COPIES,
    example: "-oProxyCommand=…",
  },
  rsync: {
    values: "-f --exclude --include --filter --exclude-from --files-from --timeout --port --bwlimit --chmod",
    roles: { "-e --rsh --rsync-path": "shell", "--log-file": "write" },
    ...COPIES,
    complete: true,
    commandVariables: "RSYNC_RSH",
    example: "--rsh=…",
  },
  ping: { values: "-c -W -w -i -s -I", separator: "changes-meaning" },
  traceroute: { values: "-m -w -q -p -i", separator: "none" },
  "dig nslookup host whois": { values: "-t", separator: "none" },
  "nc ncat netcat": { values: "-w -p -i -s -q", roles: { "-c -e --sh-exec --exec": "shell" }, separator: "none" },
  nmap: {
    singleDash: true,
    complete: true,
    values: "-p -top-ports -script-args -exclude",
    roles: { "-on -ox -og -oa": "write", "-script": "source" },
    separator: "none",
    example: "--script=…",
  },
  gcloud: {
    ...GCLOUD,
    subcommands: {
      compute: {
        ...GCLOUD,
        subcommands: { ssh: { ...GCLOUD, operands: ["data", "posix-line"], separator: "changes-meaning" } },
      },
    },
  },
  aws: {
    switches: "--dryrun --delete --with-decryption --summarize --human-readable",
    roles: { "--endpoint-url": "host", "--query-string --sql": "sql" },
    separator: "none",
  },
  az: { values: "-o -g -n -l", separator: "none" },
  "flyctl fly heroku": { values: "-a", roles: { "-C --command": "shell" }, separator: "none" },
  "gsutil vercel netlify firebase railway pulumi cdk serverless sam doctl stripe ngrok cloudflared tailscale minikube kind argocd flux":
    { values: "-o", switches: "--prod --prebuilt --wait", separator: "none" },
  vagrant: { roles: { "-c --command": "shell" }, separator: "forwards" },
  opencode: { values: "-m -s -f", switches: "--continue --share --print-logs", separator: "none" },
  "claude codex gemini aider ollama llm": {
    values: "-m",
    switches: "--print --continue --full-auto",
    separator: "none",
  },
  "bd br": { values: "-t -p -d -s -a -l -n -m", switches: "--ready" },
  "jira linear": { values: "-t -p -s -a -l -b", switches: "--plain --web" },
  "terraform tofu": {
    singleDash: true,
    switches: "-auto-approve -destroy -upgrade -reconfigure -refresh-only -compact-warnings -detailed-exitcode",
    roles: { "-out": "write" },
    separator: "none",
  },
  "ansible ansible-playbook": {
    values: "-i -e -l -t -u -m -f",
    switches: "--become --syntax-check --list-hosts --list-tasks",
    roles: { "-a --args --ssh-common-args --ssh-extra-args": "shell" },
    example: "--extra-vars=…",
  },
  systemctl: UNITS,
  journalctl: {
    values: "-u -p -o -t -S -U -g -n",
    switches: "--user --system --reverse --dmesg --catalog --boot --utc",
  },
  launchctl: { separator: "none" },
  pm2: { values: "-n -i", switches: "--nostream --err --out --update-env", separator: "forwards" },
}
