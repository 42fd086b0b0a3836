// Lints each input that it is sent, and answers with what went wrong, if anything did.
import { parentPort } from "node:worker_threads"
import { lint, UsageError } from "../../dist/index.mjs"

function faultOf({ cwd, path, text, opencode }) {
  try {
    const { failures, findings } = lint({ cwd, opencode, texts: new Map([[path, text]]) })
    const unplaced = findings.find(({ line, column, endLine }) => !(line >= 1 && column >= 1 && endLine >= line))
    return failures[0]?.message ?? (unplaced && `A finding has no place: ${JSON.stringify(unplaced)}`)
  } catch (error) {
    return error instanceof UsageError ? undefined : error.stack
  }
}

parentPort.on("message", (input) => parentPort.postMessage(faultOf(input)))
