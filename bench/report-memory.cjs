// Writes the process's peak memory, in KiB, to file descriptor 3.
process.on("exit", () => require("node:fs").writeSync(3, String(process.resourceUsage().maxRSS)))
