import type { Program, Programs } from "./program.js"
import { sharing } from "./rows.js"

const docker = sharing({
  switches: `--rm --init --privileged --publish-all --sig-proxy --oom-kill-disable --use-api-socket --tls --tlsverify
    --latest --size --compress --force-rm --squash --all-tags --digests --tree --password-stdin --volumes --archive
    --follow-link --details --timestamps --internal --attachable --ipv6 --build --remove-orphans --wait --force-recreate
    --service-ports --use-aliases --quiet-pull --abort-on-container-exit --services --load --push`,
})

const containerCommand = (values: string): Program =>
  docker(values, {
    roles: { "--entrypoint": "entrypoint", "--health-cmd": "shell" },
    operands: ["data", "command"],
    optionsFirst: true,
    example: "--privileged",
  })

const CONTAINER_SUBCOMMANDS: Programs = {
  "run create": containerCommand("-a -c -e -h -l -m -p -u -v -w"),
  exec: containerCommand("-e -u -w"),
  logs: docker("-n"),
  "ps ls list images inspect events info": docker("-f -n"),
  build: docker("-f -t -m", { roles: { "-o --output": "write" }, switches: "--pull" }),
  "stop restart kill": docker("-s -t"),
  "save export": docker("", { roles: { "-o --output": "write" } }),
  load: docker("-i"),
  login: docker("-u -p"),
}

const COMPOSE = docker("-f -p", {
  subcommands: { ...CONTAINER_SUBCOMMANDS, "up down": docker("-t"), "ps ls images": docker() },
  otherSubcommands: docker(),
})

const OBJECTS = docker("", { subcommands: CONTAINER_SUBCOMMANDS })

const kubectl = sharing({
  values: "-n -o -l -c -k -L",
  switches: `--all-namespaces --previous --timestamps --prefix --all-containers --all-pods --containers --sum --wait --now
    --overwrite --prune --server-side --force-conflicts --save-config --record --rm --attach --command --expose
    --privileged --insecure-skip-tls-verify --cascade --validate`,
  roles: { "-s --server": "host" },
  example: "--server=…",
})

/** What follows `--` is the command in the container. */
const IN_POD = kubectl("", { operands: ["data", "command"], separator: "changes-meaning" })

const helm = sharing({
  values: "-n -f -o -l",
  switches: `--install --wait --wait-for-jobs --atomic --create-namespace --dependency-update --devel --generate-name
    --replace --verify --strict --all-namespaces --deployed --failed --pending --short --untar --cleanup-on-fail
    --versions --include-crds --keep-history --reset-values --reuse-values --server-side --rollback-on-failure`,
  roles: { "--post-renderer": "shell", "--repo --kube-apiserver": "host" },
  example: "--post-renderer=…",
})

/** Clients of container engines and clusters. */
export const CONTAINERS: Programs = {
  "docker podman nerdctl": docker("-c -l", {
    roles: { "-H --host": "host" },
    subcommands: {
      ...CONTAINER_SUBCOMMANDS,
      compose: COMPOSE,
      "container image buildx": OBJECTS,
      "network volume system": docker("", { subcommands: { "ls list inspect events": docker("-f") } }),
    },
    otherSubcommands: docker(),
  }),
  "docker-compose podman-compose": COMPOSE,
  "kubectl oc": kubectl("-f", {
    subcommands: { "exec run debug rsh": IN_POD, logs: kubectl(), patch: kubectl("-f -p") },
  }),
  helm: helm("", { subcommands: { search: { ...helm(), values: "-o" } } }),
}
