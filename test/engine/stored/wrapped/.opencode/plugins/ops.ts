import { execSync } from "node:child_process"
import { tool } from "@opencode-ai/plugin"
import { logged } from "../lib/logged"

const build = tool({
  description: "Builds one target of the Makefile",
  args: { target: tool.schema.string().describe("Name of the target") },
  execute: async (args) => execSync(`make ${args.target}`).toString(),
})

const deploy = tool({
  description: "Deploys the site to one host",
  args: { host: tool.schema.string().describe("Name of the host") },
  execute: async (args) => execSync(`./deploy ${args.host}`).toString(),
})

export default async () => ({ tool: { build: logged(build), deploy: logged(deploy) } })
