import type { View } from "../../evaluate/view.js"
import type { Reader, Scan } from "../scan.js"
import { evaluate, importModule } from "../sinks/code.js"
import { BROWSERS, objectsIn, row, valueOrProperties, type ApiRow } from "./row.js"

/** A function that is passed in place of the source is the project's own code. */
function evaluateAll(scan: Scan, views: readonly View[], inBrowser?: boolean): void {
  const sources = views.flatMap((view) => view.options()).filter(({ kind }) => kind !== "function")
  for (const text of sources.flatMap((source) => scan.texts(source))) evaluate(scan, text, undefined, inBrowser)
}

const firstArgument: Reader = (scan) => evaluateAll(scan, scan.call.arguments.slice(0, 1))

const everyArgument: Reader = (scan) => evaluateAll(scan, scan.call.arguments)

const pageScript: Reader = (scan) => evaluateAll(scan, scan.call.arguments.slice(0, 1), true)

const pageProperty =
  (key: string): Reader =>
  (scan) =>
    evaluateAll(scan, valueOrProperties(scan.call.arguments[0], key), true)

const imports: Reader = (scan) => {
  for (const text of scan.texts(scan.call.arguments[0])) importModule(scan, text)
}

const startsWorker: Reader = (scan) => {
  const isSource = objectsIn(scan.call.arguments[1]).some((options) => options.get("eval").constant() === true)
  return isSource ? firstArgument(scan) : imports(scan)
}

export const codeApis = (): ApiRow[] => [
  row("eval", ".", firstArgument),
  row("Function AsyncFunction", ".", everyArgument),
  row("Object ?", "constructor getPrototypeOf().constructor", everyArgument),
  row("vm", "runInThisContext runInNewContext runInContext compileFunction Script SourceTextModule", firstArgument),
  row("vm2", "*.run", firstArgument),
  row("ejs pug", "render compile", firstArgument),
  row("lodash lodash-es", "template", firstArgument),
  row("nunjucks", "renderString *.renderString", firstArgument),
  row("jiti", "*.import createJiti()", imports),
  row("import require", ".", imports),
  row("module", "createRequire()", imports),
  row("Worker", ".", startsWorker),
  row("worker_threads", "Worker", startsWorker),
  row(`${BROWSERS} ?`, "*.evaluate *.evaluateHandle *.waitForFunction *.evaluateOnNewDocument", pageScript),
  row(`${BROWSERS} ?`, "*.addScriptTag *.addInitScript", pageProperty("content")),
  row("selenium-webdriver ?", "*.executeScript *.executeAsyncScript", pageScript),
  row("chrome-remote-interface", "*Runtime.evaluate", pageProperty("expression")),
  row("python-shell", "PythonShell.runString", firstArgument),
]
