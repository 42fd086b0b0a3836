import { defineConfig } from "vitest/config"

export default defineConfig({
  test: {
    include: ["test/conformance/**/*.test.ts"],
    testTimeout: 600_000,
    hookTimeout: 600_000,
    setupFiles: ["test/support/setup.ts"],
    // Each file starts a server that keeps a core busy.
    fileParallelism: false,
  },
})
