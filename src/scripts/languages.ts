import { basename } from "node:path"
import type { Files } from "../workspace/files.js"
import type { Language } from "./front-end.js"

interface Signs {
  readonly interpreter: RegExp
  readonly extension: RegExp
}

const SIGNS: Readonly<Record<Language, Signs>> = {
  javascript: {
    interpreter: /^(?:node(?:js|mon)?|tsx|ts-node|vite-node|jiti|bun|deno|zx)$/,
    extension: /\.[cm]?[jt]sx?$/,
  },
  python: { interpreter: /^(?:i?python|py|pypy|uv)[\d.]*$/, extension: /\.pyw?$/ },
  shell: { interpreter: /^(?:(?:ba|da|a|k)?sh|source|\.)$/, extension: /\.(?:ba)?sh$/ },
}

const languageBy = (sign: keyof Signs, text: string): Language | undefined =>
  (Object.keys(SIGNS) as Language[]).find((language) => SIGNS[language][sign].test(text))

export const languageOfInterpreter = (name: string): Language | undefined => languageBy("interpreter", name)

export const languageOfName = (file: string): Language | undefined => languageBy("extension", file)

/** The program that a `#!` line names, looking through `env` and its options. */
function interpreterIn(text: string): string | undefined {
  const words = /^#!(.*)/.exec(text)?.[1]?.trim().split(/\s+/)
  return words?.map((word) => basename(word)).find((word) => !/^(?:env|npx|bunx)$|^-|=/.test(word))
}

/** The language of a file by itself: that of its `#!` line, or else of its extension. */
export function languageOfText(file: string, text: string): Language | undefined {
  const interpreter = interpreterIn(text)
  return interpreter === undefined ? languageOfName(file) : languageOfInterpreter(interpreter)
}

export function languageOfProgram(files: Files, file: string): Language | undefined {
  const content = files.read(file)
  return languageOfText(file, "text" in content ? content.text : "")
}
