import type { FrontEnd, Language } from "./front-end.js"
import { javascriptFrontEnd } from "./javascript/index.js"
import { pythonFrontEnd } from "./python/index.js"
import { shellFrontEnd } from "./shell/index.js"

/** Each requires its parser on first use, so that a project with no script loads none. */
const FRONT_ENDS: Partial<Record<Language, FrontEnd>> = {
  javascript: javascriptFrontEnd,
  python: pythonFrontEnd,
  shell: shellFrontEnd,
}

export const frontEndFor = (language: Language): FrontEnd | undefined => FRONT_ENDS[language]
