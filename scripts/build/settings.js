import { join } from "node:path"

export const ROOT = join(import.meta.dirname, "../..")

export const SHARED = { absWorkingDir: ROOT, bundle: true, platform: "node", target: "node20", logLevel: "warning" }

// The UMD build of jsonc-parser hides its imports from a bundler, so ES modules come first.
export const COMMONJS = { ...SHARED, format: "cjs", mainFields: ["module", "main"] }
