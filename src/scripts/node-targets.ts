import { basename, join } from "node:path"
import { sourceOfBuilt, workspaceMembers } from "../evaluate/modules/workspaces.js"
import { asData, type Data, readData } from "../workspace/data.js"
import { foldersFrom, type Place } from "./locate.js"
import { filesEndingIn } from "./search.js"

/** A command line under `scripts` in `package.json`, and the folder that it runs in. */
export interface PackageScript {
  readonly line: string
  readonly folder: string
}

const manifestIn = ({ files }: Place, folder: string, name = "package.json"): Data | undefined =>
  files.kind(join(folder, name)) === "file" ? readData(files, join(folder, name)) : undefined

/** The folder of the workspace member that `--filter` or `--workspace` names. */
export const memberNamed = (place: Place, name: string): string | undefined =>
  workspaceMembers(place.files, place.folder).get(name)

function scriptIn(place: Place, folder: string, name: string): PackageScript | undefined {
  const tables = [manifestIn(place, folder)?.scripts, manifestIn(place, folder, "deno.json")?.tasks]
  const line = tables.map((table) => asData(table)?.[name]).find((each) => typeof each === "string")
  return line === undefined ? undefined : { line, folder }
}

/** Where the nearest manifests lack the script, the working folder was not known, so any of the project's may be meant. */
export function packageScriptNamed(place: Place, name: string): PackageScript | undefined {
  const first = (folders: readonly string[]): PackageScript[] =>
    folders.flatMap((folder) => scriptIn(place, folder, name) ?? [])
  const [near] = first(foldersFrom(place.files, place.folder))
  if (near) return near
  const [only, other] = first(filesEndingIn(place.files, place.root, "package.json").map((file) => join(file, "..")))
  return other ? undefined : only
}

/** The file behind a command that the project, or a member of its workspace, lists under `bin`. */
export function binNamed(place: Place, command: string): string | undefined {
  const { files, folder } = place
  for (const home of [...foldersFrom(files, folder), ...workspaceMembers(files, folder).values()]) {
    const { name, bin } = manifestIn(place, home) ?? {}
    const path =
      typeof bin === "string" ? typeof name === "string" && basename(name) === command && bin : asData(bin)?.[command]
    if (typeof path === "string") return sourceOfBuilt(files, home, path) ?? join(home, path)
  }
  return undefined
}
