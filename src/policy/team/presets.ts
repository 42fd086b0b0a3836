import type { Policy } from "./policy.js"

export const PRESETS: Record<NonNullable<Policy["extends"]>, Policy> = {
  recommended: {
    capabilities: { shell: "ask", code: "ask", "sql-write": "ask" },
    calls: { read: { "*.env": "ask", "*.env.*": "ask", "*.env.example": "allow" } },
    allowedShadowing: [],
  },
  strict: {
    capabilities: {
      shell: "ask",
      code: "deny",
      "sql-read": "ask",
      "sql-write": "ask",
      "file-write": "ask",
      network: "ask",
    },
    calls: {
      bash: { "git push *": "ask", "sudo *": "deny" },
      read: { "*.env": "deny", "*.env.*": "deny", "*.env.example": "allow" },
      external_directory: "ask",
    },
    allowedShadowing: [],
  },
}
