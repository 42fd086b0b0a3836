import type { Program, Programs } from "./program.js"
import { withRoles } from "./rows.js"

const FFMPEG: Program = {
  singleDash: true,
  switches: `-y -n -an -vn -sn -dn -re -shortest -nostdin -nostats -stats -hide_banner -copyts -pretty -show_format
    -show_streams -show_chapters -show_frames -show_packets -count_frames`,
  roles: { "-i": "remote" },
  separator: "none",
}

const converter = (values: string, roles: Program["roles"] = { "-o --output": "write" }): Program => ({
  values,
  roles,
  separator: "none",
})

/** Programs that convert documents, images and sound, or inspect binary files. */
export const MEDIA: Programs = {
  ffmpeg: { ...FFMPEG, operands: ["write"] },
  ffprobe: FFMPEG,
  "magick convert": {
    singleDash: true,
    switches: "-strip -trim -flatten -flip -flop -negate -normalize -auto-orient -append -coalesce -monochrome",
    separator: "none",
  },
  pandoc: {
    values: "-f -t -r -w -V -M -c",
    switches: "--standalone --toc --number-sections --self-contained --embed-resources --citeproc --mathjax --sandbox",
    roles: { "-o --output": "write", "-F --filter -L --lua-filter --pdf-engine": "source" },
    separator: "changes-meaning",
    example: "--lua-filter=…",
  },
  "pdftotext pdftoppm": { singleDash: true, complete: true, values: "-f -l -r -enc -scale-to", separator: "none" },
  tesseract: converter("-l -c", {}),
  exiftool: {
    singleDash: true,
    complete: true,
    values: "-d -ext",
    roles: { "-if": "code", "-o": "write" },
    separator: "none",
    example: "-if",
  },
  "libreoffice soffice": { ...converter("", { "--outdir": "write" }), switches: "--headless --norestore --invisible" },
  "pdflatex xelatex latexmk": {
    singleDash: true,
    complete: true,
    values: "-output-directory -jobname",
    separator: "none",
    example: "-shell-escape",
  },
  "typst qpdf": converter("", {}),
  dot: converter("-T -K"),
  mmdc: converter("-i -t -b -w -H -c -p -s"),
  "plantuml inkscape": converter(""),
  gs: withRoles({ "-c": "code", "-o": "write" }),
  "objdump readelf": { values: "-j -M", complete: true, separator: "none" },
  "nm binwalk": { complete: true, separator: "none" },
  r2: converter("-a -b -e", { "-c": "code" }),
  tshark: converter("-r -Y -T -e -i -f -c -z", { "-w": "write" }),
  tcpdump: converter("-r -i -c -s", { "-w": "write", "-z": "shell" }),
  say: converter("-v -r"),
  espeak: converter("-v -s -p -a", { "-w": "write" }),
  "notify-send": { values: "-u -t -i -a -c", separator: "changes-meaning" },
  screencapture: converter("-t -T -R -l -D", {}),
  sox: converter("-r -t -c -b -v", {}),
  "xcrun codesign mpv vlc code": converter("", {}),
}
