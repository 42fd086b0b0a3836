import { describe, expect, it } from "vitest"
import { findSecrets } from "../../src/opencode/secrets.js"
import { brief, findingsOf, lintFiles } from "../support/index.js"
import { TOOL_FILE, toolProject } from "../tools/sources.js"

/** Made up, and joined to each prefix only here, so that no scanner takes this file for a leak. */
const RANDOM = "q8Zr3KdW1xTn6VbY0mJc5HsLf9PuE2gaR7wN"
const HEX = "9f3b7c1e5a2d8e4f6b0c3a7d1e9f5b2c"

const secretsIn = (text: string, name?: string) =>
  findSecrets([{ text, name, span: { file: "a", start: 0, end: 1 } }]).map((secret) => secret.text)

describe("findSecrets", () => {
  it.each([
    [`ghp_${RANDOM}`, undefined],
    [`sk-ant-api03-${RANDOM}`, undefined],
    [`AKIA${"Q8ZR3KDW1XTN6VBY"}`, undefined],
    [`xoxb-2048-${RANDOM}`, undefined],
    [RANDOM, "apiKey"],
    [RANDOM, "TOKEN_PROD"],
    [HEX, "SERVICE_TOKEN"],
    [HEX, "X-Api-Key"],
    ["3b2f8c1e-7a4d-4e9b-8c6f-1d5a9e2b7c40", "clientSecret"],
    ["Winter-2031!", "DB_PASSWORD"],
  ])("finds all of %s (%s)", (text, name) => {
    expect(secretsIn(text, name)).toEqual([text])
  })

  it.each([
    `Bearer ${RANDOM}`,
    `mysql://app:${RANDOM}@localhost/shop`,
    `redis://:${RANDOM}@cache.internal:6379`,
    `https://api.internal/v1?api_key=${RANDOM}&page=2`,
    `PGPASSWORD=${RANDOM} psql -h db`,
    `curl -H "X-Api-Key: ${RANDOM}"`,
    `deploy --token ${RANDOM}`,
    `Server=db;User Id=app;Password=${RANDOM};`,
    `https://hooks.slack.com/services/T0A1/B0A1/${RANDOM}`,
  ])("finds the secret part of %s", (text) => {
    expect(secretsIn(text)).toEqual([RANDOM])
  })

  it.each([
    ["YOUR_API_KEY_HERE", "apiKey"],
    ["<token>", "token"],
    ["Bearer {env:TOKEN}", "Authorization"],
    ["{file:~/.secrets/key}", "apiKey"],
    ["${GITHUB_TOKEN}", "GITHUB_TOKEN"],
    ["ghp_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx", "token"],
    ["AKIAIOSFODNN7EXAMPLE", "accessKey"],
    ["ORDERS_DB_PASSWORD", "password"],
    ["Enter the password for account 2", "password"],
    ["input[type=password]", "password"],
    ["changeme", "password"],
    ["postgres://postgres:postgres@localhost/dev", undefined],
    ["postgres://user:password@db.internal/shop", undefined],
    ["https://registry.internal:8443/@scope/name", undefined],
    [HEX, "checksum"],
    [HEX, "cacheKey"],
    [RANDOM, "publicKey"],
    ["sk-learn-compatible-estimator-interface", undefined],
    ["Basic authentication-is-not-supported", undefined],
  ])("finds none in %s (%s)", (text, name) => {
    expect(secretsIn(text, name)).toEqual([])
  })
})

describe("the rule", () => {
  it.each([
    `const apiKey = "${RANDOM}"`,
    `const token = process.env.TOKEN ?? "${RANDOM}"`,
    `const headers = { Authorization: \`Bearer ${RANDOM}\` }`,
    `const argv = ["deploy", "--api-key", "${RANDOM}"]`,
    `process.env.API_SECRET = "${RANDOM}"`,
    `function connect(password = "${RANDOM}") {}`,
    `const url = (host) => \`postgres://app:${RANDOM}@\${host}/shop\``,
  ])("reports and masks %s", (code) => {
    const result = lintFiles(toolProject({}, code))
    expect(brief(result.findings)).toEqual([`hardcoded-secret ${TOOL_FILE}:3`])
    expect(JSON.stringify(result)).not.toContain(RANDOM)
  })

  it("reads imported helpers and the config", () => {
    const findings = findingsOf("hardcoded-secret", {
      ...toolProject({}, 'import "../lib/keys"'),
      ".opencode/lib/keys.ts": `export const SECRET_KEY = "${RANDOM}"`,
      "opencode.jsonc": `{ "provider": { "team": { "options": { "apiKey": "${HEX}" } } } }`,
    })
    expect(findings).toMatchObject([
      { file: ".opencode/lib/keys.ts", advice: expect.stringContaining("process.env") },
      { file: "opencode.jsonc", advice: expect.stringContaining("{env:NAME}") },
    ])
  })
})

it.each([
  [`new Headers().set("X-Api-Key", "${RANDOM}")`, 1],
  [`new Headers().set("X-Request-Id", "${RANDOM}")`, 0],
  [`const value = process.env.API_TOKEN ?? "${RANDOM}"`, 1],
  [`process.env["API_KEY"] = "${RANDOM}"`, 1],
  [`const remote = "https://${RANDOM}@git.shop.internal/a.git"`, 1],
  [`const line = "curl -u admin:${RANDOM} https://shop.internal"`, 1],
  ['const password = "input#password"', 0],
])("goes by the name in %s", (code, count) => {
  expect(findingsOf("hardcoded-secret", toolProject({}, code))).toHaveLength(count)
})
