import type { View } from "../../evaluate/view.js"
import type { FileAccess } from "../../facts/tool.js"
import { flat, flatMap } from "../../util/quick.js"
import type { Scan } from "../scan.js"
import { usePath } from "../sinks/path.js"
import { usesBunFiles } from "./files.js"
import { objectsIn } from "./row.js"

/** Follows the files that stand for a process's standard streams: a `Bun.file`, or execa's `{ file }` and `inputFile`. */
export function usesStreams(scan: Scan): void {
  const { earlierArguments, arguments: values } = scan.call
  for (const options of flatMap([...flat(earlierArguments), ...values], objectsIn)) {
    const keys = options.keys()
    const given = (key: string): View[] => (keys.includes(key) ? [options.get(key)] : [])
    const [input, ...outputs] = given("stdio")[0]?.lists()[0] ?? []
    useFiles(scan, [...given("stdin"), ...(input ? [input] : [])], "read")
    useFiles(scan, [...given("stdout"), ...given("stderr"), ...outputs], "write")
    for (const text of scan.texts(given("inputFile")[0])) usePath(scan, text, { access: "read" })
  }
}

function useFiles(scan: Scan, streams: readonly View[], access: FileAccess): void {
  usesBunFiles(scan, streams, access)
  const named = flatMap(streams, objectsIn).filter((stream) => stream.keys().includes("file"))
  for (const text of flatMap(named, (stream) => scan.texts(stream.get("file")))) usePath(scan, text, { access })
}
