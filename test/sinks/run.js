// Installs Bun and the pinned libraries, then runs the probes where only loopback can be reached.
import { createHash } from "node:crypto"
import { join } from "node:path"
import { installOnce, requirePrograms, runIsolated } from "../support/isolated.js"
import needs from "./needs.json" with { type: "json" }

requirePrograms(needs.programs)

const bun = `@oven/bun-linux-${process.arch === "arm64" ? "aarch64" : process.arch}`
const packages = { [bun]: needs.bun, ...needs.libraries }
const digest = createHash("sha256").update(JSON.stringify(packages)).digest("hex").slice(0, 12)
const modules = installOnce(`sinks-${digest}`, packages)

runIsolated(join(import.meta.dirname, "vitest.config.ts"), {
  SINKS_MODULES: modules,
  SINKS_BUN: join(modules, bun, "bin/bun"),
})
