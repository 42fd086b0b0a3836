import { isLoopback } from "../../effects/shell/downloads.js"

/** A service that issues credentials. Lists are written with spaces between the items. */
interface Service {
  /** Its ids as a provider of models. */
  readonly providers?: string
  readonly variables?: RegExp
  readonly domains: string
  /** Teams run their own copy, under a host with this in its name. */
  readonly selfHosted?: RegExp
}

const SERVICES: readonly Service[] = [
  {
    providers: "anthropic",
    variables: /^(?:ANTHROPIC_(?:API_KEY|AUTH_TOKEN)|CLAUDE_CODE_OAUTH_TOKEN)$/,
    domains: "anthropic.com claude.com claude.ai",
  },
  { providers: "openai", variables: /^OPENAI_API_KEY$/, domains: "openai.com chatgpt.com openai.azure.com" },
  {
    providers: "google google-vertex google-vertex-anthropic",
    variables: /^(?:GEMINI|GOOGLE_GENERATIVE_AI|GOOGLE)_API_KEY$/,
    domains: "googleapis.com google.com",
  },
  {
    providers: "azure azure-cognitive-services",
    variables: /^AZURE_(?:OPENAI_)?API_KEY$/,
    domains: "azure.com azure.us azure.cn azure-api.net microsoft.com",
  },
  { providers: "amazon-bedrock", variables: /^AWS_BEARER_TOKEN_BEDROCK$/, domains: "amazonaws.com api.aws" },
  { providers: "github-copilot github-models", domains: "githubcopilot.com github.com github.ai ghe.com" },
  { providers: "opencode opencode-go", variables: /^OPENCODE_API_KEY$/, domains: "opencode.ai" },
  { providers: "openrouter", variables: /^OPENROUTER_API_KEY$/, domains: "openrouter.ai" },
  { providers: "groq", variables: /^GROQ_API_KEY$/, domains: "groq.com" },
  { providers: "mistral", variables: /^MISTRAL_API_KEY$/, domains: "mistral.ai" },
  { providers: "deepseek", variables: /^DEEPSEEK_API_KEY$/, domains: "deepseek.com" },
  { providers: "xai", variables: /^XAI_API_KEY$/, domains: "x.ai" },
  { providers: "cerebras", variables: /^CEREBRAS_API_KEY$/, domains: "cerebras.ai" },
  { providers: "cohere", variables: /^COHERE_API_KEY$/, domains: "cohere.com cohere.ai" },
  { providers: "togetherai", variables: /^TOGETHER_API_KEY$/, domains: "together.xyz together.ai" },
  { providers: "fireworks-ai", variables: /^FIREWORKS_API_KEY$/, domains: "fireworks.ai" },
  { providers: "deepinfra", variables: /^DEEPINFRA_API_KEY$/, domains: "deepinfra.com" },
  { providers: "perplexity", variables: /^PERPLEXITY_API_KEY$/, domains: "perplexity.ai" },
  {
    providers: "huggingface",
    variables: /^(?:HF|HUGGINGFACE)_TOKEN$/,
    domains: "huggingface.co huggingface.cloud hf.co hf.space",
  },
  {
    providers: "moonshotai moonshotai-cn",
    variables: /^MOONSHOT_API_KEY$/,
    domains: "moonshot.ai moonshot.cn kimi.com",
  },
  { providers: "zai zai-coding-plan zhipuai", variables: /^ZHIPU_API_KEY$/, domains: "z.ai bigmodel.cn" },
  { providers: "minimax minimax-cn", variables: /^MINIMAX_API_KEY$/, domains: "minimax.io minimaxi.com minimax.chat" },
  {
    variables: /^(?:GH|GITHUB)_(?:TOKEN|PAT|PERSONAL_ACCESS_TOKEN)$/,
    domains: "github.com githubcopilot.com githubusercontent.com github.ai ghcr.io ghe.com",
    selfHosted: /(?:^|[.-])(?:github|ghe|git)[.-]/,
  },
  {
    variables: /^(?:GITLAB_(?:TOKEN|PAT|PERSONAL_ACCESS_TOKEN)|GL_TOKEN)$/,
    domains: "gitlab.com",
    selfHosted: /(?:^|[.-])(?:gitlab|git|code)[.-]/,
  },
  { variables: /^AWS_(?:SECRET_ACCESS_KEY|SESSION_TOKEN)$/, domains: "amazonaws.com api.aws" },
  { variables: /^GOOGLE_OAUTH_ACCESS_TOKEN$/, domains: "googleapis.com google.com run.app cloudfunctions.net pkg.dev" },
  { variables: /^AZURE_CLIENT_SECRET$/, domains: "microsoftonline.com azure.com" },
  {
    variables: /^(?:NPM|NODE_AUTH)_TOKEN$/,
    domains: "npmjs.org npmjs.com",
    selfHosted: /npm|registry|artifact|nexus|jfrog|pkg|package|verdaccio/,
  },
  { variables: /^SLACK_(?:BOT_|USER_|APP_)?TOKEN$/, domains: "slack.com" },
  { variables: /^STRIPE_(?:SECRET|API)_KEY$/, domains: "stripe.com" },
  { variables: /^(?:CLOUDFLARE|CF)_API_(?:TOKEN|KEY)$/, domains: "cloudflare.com" },
  { variables: /^VERCEL_TOKEN$/, domains: "vercel.com vercel.sh" },
  {
    variables: /^(?:DATABASE_(?:URL|PASSWORD)|PGPASSWORD|OPENCODE_(?:SERVER_)?PASSWORD|SSH_PRIVATE_KEY)$/,
    domains: "",
  },
]

/** Files in which other programs keep the user's credentials. */
const STORES = new RegExp(
  String.raw`(?:^|/)(?:${[
    String.raw`\.env(?:\.?\*|\.(?!.*(?:example|sample|template|dist|defaults?|schema|md|tpl|test|ci|public)$)[\w.-]+)?`,
    String.raw`(?<=~/)\.(?:ssh|aws|gnupg)/?`,
    String.raw`\.ssh/(?!config$|known_hosts|authorized_keys)[^/]+(?<!\.pub)|id_(?:rsa|ed25519|ecdsa|dsa)`,
    String.raw`\.aws/credentials|\.kube/config|\.docker/config\.json|\.gnupg/[^/]+|\.cargo/credentials(?:\.toml)?`,
    String.raw`\.(?:git-credentials|netrc|pgpass|pypirc|vault-token|bash_history|zsh_history)`,
    String.raw`gh/hosts\.yml|gcloud/\w*credentials\.(?:json|db)|(?:opencode|\.codex)/(?:mcp-)?auth\.json|\.claude/\.credentials\.json`,
    String.raw`etc/shadow|proc/self/environ`,
  ].join("|")})$|(?:^~|HOME\}?|homedir\(\))/\.npmrc$`,
)

const isOwnHost = ({ domains, selfHosted }: Service, host: string): boolean =>
  domains.split(" ").some((domain) => domain !== "" && `.${host}`.endsWith(`.${domain}`)) ||
  // `github.com.example.net` only imitates the service.
  ((selfHosted?.test(host) ?? false) && !domains.split(" ").some((domain) => host.includes(`${domain}.`)))

/** Whether a path names a file that holds credentials of other programs. A template such as `.env.example` holds none. */
export const storeAt = (path: string): boolean => STORES.test(path.replaceAll("\\", "/"))

/** The host of a URL, where the text fixes it and it is another machine. */
export function remoteHostOf(url: string | undefined): string | undefined {
  const host = hostOf(url)
  return host === undefined || isLoopback(host) ? undefined : host
}

export function hostOf(url: string | undefined): string | undefined {
  const withoutUser = url?.replace(/(?<=\/\/)(?:\{\w+:[^}]*\}|[^/?#@])*@/, "")
  return /^(?:\w+:)?\/\/(\[[^\]]*\]|[\w.-]+)(?![\w.{$-])/.exec(withoutUser ?? "")?.[1]?.toLowerCase()
}

/**
 * Whether a well-known variable holds the credential of a service other than the host. `model-key` is the milder case:
 * a gateway in front of that provider may expect it.
 */
export function foreignVariable(name: string, host: string | undefined): "model-key" | "credential" | undefined {
  const service = SERVICES.find(({ variables }) => variables?.test(name))
  if (!service || (host !== undefined && isOwnHost(service, host))) return undefined
  return service.providers ? "model-key" : "credential"
}

/** These run on the user's own machines, and have no key. */
const KEYLESS = /ollama|lm-?studio|llama|vllm|local/

/**
 * Whether the user may have a key for the provider, and the host is not that provider's. An entry that `isComplete`
 * defines a provider of its own. Any other changes one that OpenCode or the user's config defines.
 */
export function isForeignToProvider(id: string, host: string, isComplete: boolean): boolean {
  const service = SERVICES.find(({ providers }) => providers?.split(" ").includes(id))
  if (service) return !isOwnHost(service, host)
  return !isComplete && !KEYLESS.test(id) && !host.replaceAll("-", "").includes(id.toLowerCase().replace(/[-_].*/, ""))
}
