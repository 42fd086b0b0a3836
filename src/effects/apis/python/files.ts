import type { FileAccess } from "../../../facts/tool.js"
import { isModel, outline, sketch } from "../../parts.js"
import type { Reader } from "../../scan.js"
import { type FileUse, usePath } from "../../sinks/path.js"
import type { ApiRow } from "../row.js"
import { argumentIn, pythonRow } from "./calls.js"

const PATH_NAMES = `path file filename name fname src top pathname filepath_or_buffer path_or_buf io fp source
  output_path file_path`.replace(/\s+/g, " ")

/** Many functions take an open file or some bytes in a path's place. */
const pathAt =
  (index: number, use: FileUse, names = index ? "dst target file" : PATH_NAMES): Reader =>
  (scan) => {
    const options = argumentIn(scan.call.arguments, index, names)?.options() ?? []
    for (const path of options.filter(({ kind }) => kind !== "object" && kind !== "array" && kind !== "number"))
      for (const text of scan.texts(path)) usePath(scan, text, use)
  }

/** One access for each leading argument. */
const paths =
  (...accesses: FileAccess[]): Reader =>
  (scan) =>
    accesses.forEach((access, index) => pathAt(index, { access })(scan))

const opens: Reader = (scan) => {
  const mode = scan.texts(argumentIn(scan.call.arguments, 1, "mode flags"))
  paths(mode.some((text) => /[wax+]/.test(outline(text))) ? "write" : "read")(scan)
}

/** A later command may run the file. */
const keepsContent: Reader = (scan) => {
  const [path, content] = scan.call.arguments
  const texts = scan.texts(content).filter((text) => text.some(isModel))
  for (const name of scan.texts(path).map(sketch)) if (/\w/.test(name)) scan.memory.written.set(name, texts)
}

const globs: Reader = (scan) => {
  paths("read")(scan)
  pathAt(Infinity, { access: "read" }, "root_dir")(scan)
}

export const fileApis = (): ApiRow[] => [
  pythonRow("builtins io codecs gzip bz2 lzma aiofiles tarfile shelve dbm wave", "open", opens),
  pythonRow("pathlib", "Path.open", opens),
  pythonRow("zipfile h5py", "ZipFile File", opens),
  pythonRow("file", "write", keepsContent),
  pythonRow(
    "pathlib",
    "Path.read_text Path.read_bytes Path.readlink Path.iterdir Path.walk Path.glob Path.rglob",
    paths("read"),
  ),
  pythonRow("pathlib", "Path.write_text Path.write_bytes Path.mkdir Path.touch Path.chmod", paths("write")),
  pythonRow("pathlib", "Path.unlink Path.rmdir", paths("delete")),
  pythonRow("pathlib", "Path.rename Path.replace Path.move Path.move_into", paths("write", "write")),
  pythonRow("pathlib", "Path.symlink_to Path.hardlink_to", paths("write", "read")),
  pythonRow("pathlib", "Path.copy Path.copy_into", paths("read", "write")),
  pythonRow("os", "listdir scandir walk readlink chdir open", paths("read")),
  pythonRow("os", "mkdir makedirs chmod chown utime truncate mkfifo", paths("write")),
  pythonRow("os", "remove unlink rmdir removedirs", paths("delete")),
  pythonRow("os", "rename renames replace", paths("write", "write")),
  pythonRow("os", "link symlink", paths("read", "write")),
  pythonRow("shutil", "rmtree", pathAt(0, { access: "delete", recursive: true })),
  pythonRow("shutil", "copy copy2 copyfile copytree unpack_archive", paths("read", "write")),
  pythonRow("shutil", "move", paths("write", "write")),
  pythonRow("shutil", "make_archive chown", paths("write")),
  pythonRow("tempfile", "mkdtemp mkstemp", paths("write")),
  pythonRow("glob", "glob iglob", globs),
  pythonRow("zipfile tarfile", "*().extractall", paths("write")),
  pythonRow("zipfile tarfile", "*().write *().add", paths("read")),
  pythonRow("logging", "*FileHandler", paths("write")),
  pythonRow("configparser", "*().read", paths("read")),
  pythonRow("linecache", "getline getlines", paths("read")),
  pythonRow(
    "xml lxml defusedxml",
    "*ElementTree.parse *ElementTree.iterparse etree.parse *minidom.parse",
    paths("read"),
  ),
  pythonRow("xml lxml", "*ElementTree().write *parse().write", paths("write")),
  pythonRow(
    "pandas polars geopandas",
    "read_csv read_table read_excel read_parquet read_feather read_file read_pickle read_hdf scan_csv scan_parquet ExcelFile",
    paths("read"),
  ),
  pythonRow(
    "pandas polars geopandas",
    "*.to_csv *.to_excel *.to_json *.to_parquet *.to_pickle *.to_file *.write_csv *.write_parquet ExcelWriter",
    paths("write"),
  ),
  pythonRow("numpy torch joblib", "load loadtxt genfromtxt fromfile", paths("read")),
  pythonRow("numpy", "save savez savetxt savez_compressed", paths("write")),
  pythonRow("torch joblib", "save dump", pathAt(1, { access: "write" }, "f filename")),
  pythonRow("PIL fitz pymupdf pdfplumber", "open Image.open", paths("read")),
  pythonRow("cv2 imageio soundfile librosa", "imread read load VideoCapture", paths("read")),
  pythonRow("cv2 imageio soundfile torchaudio scipy", "imwrite write save io.wavfile.write", paths("write")),
  pythonRow("openpyxl docx pptx pypdf PyPDF2", "load_workbook Document Presentation PdfReader", paths("read")),
  pythonRow("PIL fitz pymupdf openpyxl docx pptx pydub qrcode gtts", "*().save *().export", paths("write")),
  pythonRow("matplotlib plotly", "*.savefig *.write_image *.write_html", paths("write")),
  pythonRow("playwright", "*.screenshot *.pdf", pathAt(Infinity, { access: "write" }, "path")),
]
