import type { Api } from "../../evaluate/view.js"
import { itemsOf } from "../parts.js"
import type { Reader } from "../scan.js"
import { codeApis } from "./code.js"
import { databaseApis } from "./databases.js"
import { fileApis } from "./files.js"
import { httpClientApis } from "./http-clients.js"
import { networkApis } from "./network.js"
import { processApis } from "./processes.js"
import { pythonApis, pythonName } from "./python/index.js"
import type { ApiNames } from "./row.js"
import { serverApis } from "./servers.js"
import { shellScriptApis } from "./shell-scripts.js"

/** Finds the first row that names an API. The rows are made on first use, and answers are kept. */
export function apiTable<Row extends ApiNames>(makeRows: () => readonly Row[]): (api: Api) => Row | undefined {
  let rows: readonly { row: Row; from: readonly string[] }[] | undefined
  const answers = new Map<string, Row | undefined>()
  return (api) => {
    if (answers.has(api.name)) return answers.get(api.name)
    rows ??= makeRows().map((row) => ({ row, from: itemsOf(row.from) }))
    const { origin, member } = split(api)
    const found = rows.find(({ row, from }) => (from.includes(origin) || from[0] === "*") && hasMember(row, member))
    answers.set(api.name, found?.row)
    return found?.row
  }
}

/** `mysql2/promise.createPool().query` is the member `.createPool().query` of `mysql2`. */
function split({ name, module }: Api): { origin: string; member: string } {
  const root = module && name.startsWith(module) ? module : (/^[^.(]*/.exec(name)?.[0] ?? name)
  const origin = /^(?:@[^/]+\/)?[^/]*/.exec(root)?.[0] ?? root
  return { origin, member: name.slice(root.length) }
}

function hasMember({ members }: ApiNames, member: string): boolean {
  const patterns = itemsOf(members).map((pattern) => {
    const whole = pattern === "." ? "" : /^[*(]/.test(pattern) ? pattern : `.${pattern}`
    return whole.replace(/[$.()?]/g, "\\$&").replaceAll("*", ".*")
  })
  return new RegExp(`^(?:${patterns.join("|")})$`).test(member)
}

const findSink = apiTable(() => [
  ...pythonApis(),
  ...processApis(),
  ...fileApis(),
  ...httpClientApis(),
  ...networkApis(),
  ...codeApis(),
  ...databaseApis(),
  ...serverApis(),
  ...shellScriptApis(),
])

export const readerOf = (api: Api): Reader | undefined => findSink(api)?.read

/** The API as a reader would write it. */
export function displayName(api: Api): string {
  const { origin, member } = split(api)
  const inPython = pythonName(api)
  if (inPython) return inPython
  if (origin === "bun" && /^\.[$\w]+(?:\(\)\.\w+)?$/.test(member)) return `Bun${member}`
  if (member.startsWith(".$") && !/\w/.test(member.charAt(2))) return "$"
  return /(?:stdin\.)?[$\w]+(?=(?:\(#?\d*\))*$)/.exec(member)?.[0] ?? origin
}
