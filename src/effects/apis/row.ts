import type { View } from "../../evaluate/view.js"
import { flat, flatMap } from "../../util/quick.js"
import type { Reader } from "../scan.js"

/** Names some APIs. Both lists are written with spaces between the items. */
export interface ApiNames {
  /** Packages without their subpaths, or globals. `?` is a receiver that is not known, and `*` is any. */
  readonly from: string
  /** What follows the package in `Api.name`, where `*` is any text, `?` a computed name and `.` the package. */
  readonly members: string
}

export interface ApiRow extends ApiNames {
  readonly read: Reader
}

export const row = (from: string, members: string, read: Reader): ApiRow => ({ from, members, read })

/** The alternatives of a value that are objects written in the project, such as a call's options. */
export const objectsIn = (view: View | undefined): View[] =>
  view?.options().filter(({ kind }) => kind === "object") ?? []

/** Where a value is an object, these properties of it; otherwise the value itself. */
export const valueOrProperties = (view: View | undefined, ...keys: string[]): View[] =>
  view?.options().flatMap((option) => (option.kind === "object" ? keys.map((key) => option.get(key)) : [option])) ?? []

export const BROWSERS = "playwright playwright-core @playwright/test puppeteer puppeteer-core puppeteer-extra"

export const BUN_FILE = /^bun\.file\(\)$/

export const isApi = (view: View, name: RegExp): boolean => name.test(view.api()?.name ?? "")

/** Looks through the wrappers that turn text into bytes or a stream. */
export function contentOf(view: View | undefined): View[] {
  return flatMap(view?.options() ?? [], (option) => {
    if (option.kind === "array") return flatMap(flat(option.lists()), contentOf)
    if (!isWrapped(option)) return [option]
    return contentOf(option.api()?.earlierArguments.at(-1)?.[0])
  })
}

export const isWrapped = (view: View): boolean =>
  isApi(view, /^(?:Blob|Response|(?:buffer\.)?Buffer\.from|TextEncoder\(\)\.encode)\(\)$/)
