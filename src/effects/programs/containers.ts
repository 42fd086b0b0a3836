import type { Program, Programs } from "./program.js"
import { sharing } from "./rows.js"

const docker = sharing({
  switches: `--rm --init --privileged --publish-all --sig-proxy --oom-kill-disable --use-api-socket --tls --tlsverify
    --latest --size --compress --force-rm --squash --all-tags --digests --tree --password-stdin --volumes --archive
    --follow-link --details --timestamps --internal --attachable --ipv6 --build --remove-orphans --wait --force-recreate
    --service-ports --use-aliases --quiet-pull --abort-on-container-exit --services --load --push`,
})

const OTHER = docker("--filter --format --name --label --driver", { complete: true })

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
  otherSubcommands: OTHER,
})

const OBJECTS = docker("", { subcommands: CONTAINER_SUBCOMMANDS, otherSubcommands: OTHER })

const kubectl = sharing({
  values: "-n -o -l -c -k -L",
  switches: `--all-namespaces --previous --timestamps --prefix --all-containers --all-pods --containers --sum --wait --now
    --overwrite --prune --server-side --force-conflicts --save-config --record --rm --attach --command --expose
    --privileged --insecure-skip-tls-verify --cascade --validate --leave-stdin-open --output-watch-events --server-print --insecure-skip-tls-verify-backend --use-protocol-buffers`,
  roles: { "-s --server": "host" },
  example: "--server=…",
})

/** What follows `--` is the command in the container. */
const IN_POD = kubectl("", { operands: ["data", "command"], separator: "changes-meaning" })

const helm = sharing({
  values: `-n -f -o -l --namespace --values --output --selector --set --set-string --set-json --version --revision
    --timeout --kube-context --kubeconfig --description --filter --max --username --password`,
  complete: true,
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
      "network volume system": docker("", {
        subcommands: { "ls list inspect events": docker("-f", { switches: "--cluster" }) },
        otherSubcommands: OTHER,
      }),
    },
    otherSubcommands: OTHER,
  }),
  "docker-compose podman-compose": COMPOSE,
  "kubectl oc": kubectl("-f", {
    subcommands: {
      "exec run rsh": IN_POD,
      logs: kubectl(),
      patch: kubectl("-f -p"),
      "get describe delete scale rollout top explain events wait label annotate cp diff port-forward": kubectl("-f"),
      debug: { ...IN_POD, complete: true },
    },
    otherSubcommands: kubectl("-f --namespace --context --selector --output --filename --image --from-literal", {
      complete: true,
    }),
  }),
  helm: helm("", { subcommands: { search: { ...helm(), values: "-o --output --version" } } }),
}
