import type { Rule } from "../rule.js"
import { commandArgumentInjection } from "./command-argument-injection.js"
import { ineffectiveHook } from "./ineffective-hook.js"
import { pluginOverridesPermission } from "./plugin-overrides-permission.js"
import { poisonedInstructions } from "./poisoned-instructions.js"
import { remoteScript } from "./remote-script.js"
import { secretExposure } from "./secret-exposure.js"
import { unpinnedPackage } from "./unpinned-package.js"

export const surfaceRules: Rule[] = [
  commandArgumentInjection,
  remoteScript,
  unpinnedPackage,
  secretExposure,
  ineffectiveHook,
  pluginOverridesPermission,
  poisonedInstructions,
]
