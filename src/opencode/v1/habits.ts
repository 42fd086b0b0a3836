import { INSTRUCTION_NAMES } from "../../workspace/search.js"
import type { Habits } from "../surfaces/survey.js"
import { REFUSED } from "./validate.js"

export const habits: Habits = {
  commandKeys: ["command"],
  providerKeys: ["provider"],
  instructionNames: INSTRUCTION_NAMES,
  onBadCommand: REFUSED,
  keepsCommandWithBadYaml: true,
  skillsAreNamedCommands: true,
  unlistsSkills: false,
  startsLanguageServers: true,
  installsDependencies: true,
  mergesServers: true,
}
