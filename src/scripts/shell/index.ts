import { literal } from "../../evaluate/domain/values.js"
import type { FrontEnd } from "../front-end.js"
import { isReadable } from "./calls.js"
import { execute } from "./commands.js"
import { Shell } from "./shell.js"
import { parseFile } from "./source.js"
import { BLANKS } from "./splitting.js"

/** An abstract interpreter for bash and POSIX sh. */
export const shellFrontEnd: FrontEnd = {
  run(process) {
    const source = parseFile(process.script)
    if (!isReadable({ process }, source)) return
    const shell = new Shell(process, source, execute)
    const { variables } = shell
    for (const [name, value] of process.variables) {
      variables.set(name, value)
      variables.exported.add(name)
    }
    variables.set("IFS", literal(BLANKS))
    variables.set("OPTIND", literal(1))
    shell.untilExit(() => shell.runSource(source), false)
  },
}
