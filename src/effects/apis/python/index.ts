import type { Api } from "../../../evaluate/view.js"
import { PYTHON } from "../../../scripts/python/api-names.js"
import type { ApiRow } from "../row.js"
import { fileApis } from "./files.js"
import { processApis } from "./processes.js"
import { codeApis, databaseApis, networkApis } from "./services.js"

export const pythonApis = (): ApiRow[] => [
  ...processApis(),
  ...fileApis(),
  ...databaseApis(),
  ...networkApis(),
  ...codeApis(),
]

/** A function of a module as Python code writes it: `open`, `os.system`, `Path.unlink`. Undefined for any other API. */
export const pythonName = ({ name }: Api): string | undefined =>
  name.startsWith(PYTHON) && !name.includes("(")
    ? name.slice(PYTHON.length).replace(/^(?:builtins|pathlib)\./, "")
    : undefined
