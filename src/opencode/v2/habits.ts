import { dropped } from "../config/reading.js"
import type { Habits } from "../surfaces/survey.js"

export const habits: Habits = {
  commandKeys: ["command", "commands"],
  providerKeys: ["provider", "providers"],
  instructionNames: ["AGENTS.md"],
  onBadCommand: dropped("OpenCode drops the command without a word"),
  keepsCommandWithBadYaml: false,
  skillsAreNamedCommands: false,
  unlistsSkills: true,
  startsLanguageServers: false,
  installsDependencies: false,
  mergesServers: false,
}
