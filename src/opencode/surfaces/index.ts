import type { Surfaces } from "../../facts/surfaces.js"
import { readAgentPrompts } from "./agents.js"
import { readCommands } from "./commands.js"
import { readInstructions } from "./instructions.js"
import { readPackages } from "./packages.js"
import { readPrograms } from "./programs.js"
import { readProviders } from "./providers.js"
import { readServers } from "./servers.js"
import { readSkills } from "./skills.js"
import { Survey, type Setting } from "./survey.js"

const READERS = [
  readCommands,
  readSkills,
  readAgentPrompts,
  readInstructions,
  readServers,
  readPrograms,
  readProviders,
  readPackages,
]

/** Reads all that OpenCode runs or obeys in a project, besides its tools, plugin code and permission rules. */
export function readSurfaces(setting: Setting): Surfaces {
  const survey = new Survey(setting)
  for (const read of READERS) read(survey)
  return survey.finish()
}
