// Installs the pinned releases of OpenCode, then runs the suite where only loopback can be reached.
import { join } from "node:path"
import { requirePrograms, runIsolated } from "../support/isolated.js"
import { install } from "./install.js"

// Without ripgrep on the PATH, OpenCode would try to download it.
requirePrograms(["git", "rg"])

runIsolated(join(import.meta.dirname, "vitest.config.ts"), {
  CONFORMANCE_RELEASES: JSON.stringify({ 1: install(1), 2: install(2) }),
})
