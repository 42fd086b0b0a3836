import type { View } from "../../evaluate/view.js"
import type { FileAccess } from "../../facts/tool.js"
import { flat, flatMap } from "../../util/quick.js"
import { isModel, outline, sketch } from "../parts.js"
import type { Reader, Scan } from "../scan.js"
import { usePath } from "../sinks/path.js"
import { BUN_FILE, contentOf, isApi, objectsIn, row, valueOrProperties, type ApiRow } from "./row.js"

/** The path itself, where a `Bun.file` or an array stands for it. */
const pathsIn = (view: View | undefined): View[] =>
  flatMap(view?.options() ?? [], (option) => {
    if (isApi(option, BUN_FILE)) return pathsIn(option.api()?.earlierArguments[0]?.[0])
    return option.kind === "array" ? flat(option.lists()) : [option]
  })

function use(scan: Scan, view: View | undefined, access: FileAccess): void {
  const recursive = scan.call.arguments
    .flatMap(objectsIn)
    .some((options) => options.get("recursive").constant() === true)
  for (const text of flatMap(pathsIn(view), (path) => scan.texts(path))) {
    usePath(scan, text, { access, recursive: recursive && access === "delete" })
  }
}

/** One access for each leading argument. */
const paths =
  (...accesses: FileAccess[]): Reader =>
  (scan) =>
    accesses.forEach((access, index) => use(scan, scan.call.arguments[index], access))

/** Every argument but the leading options, as in shelljs's `rm("-rf", folder)`. */
const operands =
  (access: FileAccess): Reader =>
  (scan) => {
    for (const view of scan.call.arguments) if (!/^-\w+$/.test(String(view.constant()))) use(scan, view, access)
  }

const receiver =
  (access: FileAccess): Reader =>
  (scan) =>
    use(scan, scan.call.earlierArguments[0]?.[0], access)

const pathOption =
  (access: FileAccess, ...keys: string[]): Reader =>
  (scan) => {
    for (const options of objectsIn(scan.call.arguments[0]))
      for (const key of keys.length > 0 ? keys : ["path"]) use(scan, options.get(key), access)
  }

/** shelljs's `sed("-i", pattern, replacement, ...files)`. */
const editsInPlace: Reader = (scan) => {
  const [flag, , , ...files] = scan.call.arguments
  if (flag?.constant() === "-i") for (const file of files) use(scan, file, "write")
}

const writesContent: Reader = (scan) => {
  const [destination, source] = scan.call.arguments
  if (destination && isApi(destination, /^(?:bun|process)\.std(?:out|err)/)) return
  use(scan, destination, "write")
  usesBunFiles(scan, scan.call.arguments.slice(1))
  const content = contentOf(source)
    .flatMap((view) => scan.texts(view))
    .filter((text) => text.some(isModel))
  if (content.length === 0) return
  for (const path of flatMap(pathsIn(destination), (view) => scan.texts(view)))
    if (/\w/.test(sketch(path))) scan.memory.written.set(sketch(path), content)
}

export function usesBunFiles(scan: Scan, values = scan.call.arguments, access: FileAccess = "read"): void {
  for (const value of flatMap(values, (view) => view.options())) if (isApi(value, BUN_FILE)) use(scan, value, access)
}

const readsUnlessBytes: Reader = (scan) => {
  for (const source of scan.call.arguments[0]?.options() ?? []) {
    if (source.kind === "string" || source.kind === "model") use(scan, source, "read")
  }
}

const opens: Reader = (scan) => {
  const [path, flags] = scan.call.arguments
  use(scan, path, scan.texts(flags).some((text) => /[wa+]/.test(outline(text))) ? "write" : "read")
}

const globs: Reader = (scan) => {
  const [pattern, options] = scan.call.arguments
  use(scan, pattern, "read")
  for (const object of objectsIn(options)) use(scan, object.get("cwd"), "read")
}

const scansBunGlob: Reader = (scan) => {
  receiver("read")(scan)
  for (const folder of valueOrProperties(scan.call.arguments[0], "cwd")) use(scan, folder, "read")
}

/** The functions of `fs` come with a callback, as `…Sync`, and under `promises`. */
const fs = (names: string, read: Reader): ApiRow =>
  row("fs fs-extra graceful-fs zx", names.replace(/\S+/g, "$& $&Sync promises.$& fs.$& fs.$&Sync"), read)

export const fileApis = (): ApiRow[] => [
  fs("readFile readdir opendir createReadStream readlink openAsBlob readJson readJSON", paths("read")),
  fs("writeFile appendFile outputFile", writesContent),
  fs(
    "createWriteStream mkdir mkdtemp mkdtempDisposable truncate chmod lchmod chown lchown utimes lutimes",
    paths("write"),
  ),
  fs("writeJson writeJSON outputJson outputJSON ensureDir ensureFile mkdirs mkdirp createFile", paths("write")),
  fs("rm rmdir unlink remove emptyDir emptydir", paths("delete")),
  fs("copyFile cp copy link symlink ensureSymlink ensureLink createLink createSymlink", paths("read", "write")),
  fs("rename move", paths("write", "write")),
  fs("open", opens),
  fs("glob", globs),
  fs("ReadStream", paths("read")),
  fs("WriteStream", paths("write")),
  row("process", "chdir loadEnvFile", paths("read")),
  row("v8", "writeHeapSnapshot", paths("write")),
  row("bun", "mmap", paths("read")),
  row("bun", "Archive.write Archive().extract", paths("write")),
  row("Deno", "readTextFile readTextFileSync readFile readFileSync readDir open", paths("read")),
  row("Deno", "writeTextFile writeTextFileSync writeFile writeFileSync mkdir", paths("write")),
  row("Deno", "remove removeSync", paths("delete")),
  row("bun", "write", writesContent),
  row(
    "bun",
    "file().text file().json file().bytes file().arrayBuffer file().stream file().slice().*",
    receiver("read"),
  ),
  row("bun", "file().write file().writer", receiver("write")),
  row("bun", "file().delete file().unlink", receiver("delete")),
  row("bun", "Glob().scan Glob().scanSync", scansBunGlob),
  row("Response FormData", ". ().append ().set", usesBunFiles),
  row("glob fast-glob globby tinyglobby", ". sync async glob glob.sync globSync globby globbySync", globs),
  row("rimraf del trash", ". sync rimraf rimrafSync deleteAsync deleteSync", paths("delete")),
  row("mkdirp write-file-atomic", ". sync mkdirp", paths("write")),
  row("shelljs", "cat", operands("read")),
  row("shelljs", "cp mv ln mkdir touch", operands("write")),
  row("shelljs", "rm", operands("delete")),
  row("shelljs", "*.to *.toEnd", paths("write")),
  row("shelljs", "sed", editsInPlace),
  row("jsonfile load-json-file", "readFile readFileSync loadJsonFile loadJsonFileSync", paths("read")),
  row("jsonfile write-json-file", "writeFile writeFileSync writeJsonFile writeJsonFileSync", paths("write")),
  row("make-dir", ". sync makeDirectory makeDirectorySync", paths("write")),
  row("cpy copy-file cp-file ncp", ". copyFile copyFileSync ncp", paths("read", "write")),
  row("move-file", "moveFile moveFileSync", paths("write", "write")),
  row("dotenv", "config", pathOption("read")),
  row("tar", "c create", pathOption("write", "file")),
  row("tar", "x extract", pathOption("write", "cwd", "C")),
  row("extract-zip", ".", (scan) =>
    valueOrProperties(scan.call.arguments[1], "dir").forEach((dir) => use(scan, dir, "write")),
  ),
  row("archiver", "*.file *.directory", paths("read")),
  row("xlsx exceljs", "readFile *.readFile", paths("read")),
  row("xlsx", "writeFile", (scan) => use(scan, scan.call.arguments[1], "write")),
  row("gray-matter", "read", paths("read")),
  row("adm-zip", ".", readsUnlessBytes),
  row("adm-zip", "().extractAllTo ().writeZip", paths("write")),
  row("adm-zip", "().addLocalFile ().addLocalFolder", paths("read")),
  row("ts-morph", "*.addSourceFileAtPath *.addSourceFilesAtPaths", paths("read")),
  row("mammoth", "extractRawText convertToHtml convertToMarkdown", pathOption("read")),
  row("sharp jimp", ". read Jimp.read", readsUnlessBytes),
  row("sharp exceljs", "*.toFile *.writeFile", paths("write")),
  row("playwright playwright-core puppeteer puppeteer-core", "*.screenshot *.pdf *.storageState", pathOption("write")),
  row("playwright playwright-core", "*.saveAs", paths("write")),
  row("puppeteer puppeteer-core", "*.uploadFile", operands("read")),
]
