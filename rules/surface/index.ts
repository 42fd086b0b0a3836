import type { Rule } from "../rule.js"
import { remoteScript } from "./remote-script.js"

export const surfaceRules: Rule[] = [remoteScript]
