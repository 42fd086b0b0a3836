// The two ends of a Python program, and the guards of its twin.

/**
 * The ways in. `start` is the tool's call, and `code` sets the variable that it is given. `launch` gives the same
 * command line, input and environment for a real run.
 */
export const SOURCES = [
  {
    start: 'execFileSync("python3", [SCRIPT, args.name])',
    launch: (text) => ({ words: [text] }),
    code: (variable) => `${variable} = sys.argv[1]`,
  },
  {
    start: 'execFileSync("python3", [SCRIPT, "show", "--level=2", "--name", args.name])',
    launch: (text) => ({ words: ["show", "--level=2", "--name", text] }),
    code: (variable) => `import argparse
parser = argparse.ArgumentParser()
show = parser.add_subparsers(dest="command").add_parser("show")
show.add_argument("-n", "--name", default="a")
show.add_argument("--level", type=int)
${variable} = parser.parse_args().name`,
  },
  {
    start: 'execFileSync("python3", [SCRIPT, JSON.stringify(args)])',
    launch: (text) => ({ words: [JSON.stringify({ name: text })] }),
    code: (variable) => `import json\n${variable} = json.loads(sys.argv[1]).get("name", "a")`,
  },
  {
    start: 'execFileSync("python3", [SCRIPT], { input: args.name })',
    launch: (text) => ({ input: text }),
    code: (variable) => `${variable} = sys.stdin.read()`,
  },
  {
    start: 'execFileSync("python3", [SCRIPT], { env: { ...process.env, NAME: args.name } })',
    launch: (text) => ({ variables: { NAME: text } }),
    code: (variable) => `from os import environ\n${variable} = environ["NAME"]`,
  },
]

/** Each gives its text to a shell. */
export const SINKS = [
  { module: "import os as system", code: (text) => `system.system("echo " + ${text})` },
  { module: "import subprocess", code: (text) => `subprocess.run(f"git log -- {${text}}", shell=True, check=True)` },
  { module: "import subprocess", code: (text) => `subprocess.Popen(["sh", "-c", "echo %s" % ${text}])` },
  {
    module: "from subprocess import check_output",
    code: (text) => `check_output(args="echo {}".format(${text}), shell=True)`,
  },
]

const IMPORT_RE = "import re as patterns"

/** Each admits a word in lower case. A guard that `encloses` is the head of a block around the rest. */
export const GUARDS = [
  { module: IMPORT_RE, code: (text) => `if not patterns.fullmatch(r"[a-z]+", ${text}):\n    sys.exit("refused")` },
  { code: (text) => `if not ${text}.isalnum():\n    raise ValueError("Only letters are allowed")` },
  { code: (text) => `if ${text} not in ("hello", "goodbye"):\n    return` },
  { code: (text) => `assert all(char in "abcdefghijklmnopqrstuvwxyz" for char in ${text})` },
  {
    module: `${IMPORT_RE}\nWORD = patterns.compile(r"^\\w+$")\n\ndef require_word(text):\n    if WORD.match(text) is None:\n        raise SystemExit(2)`,
    code: (text) => `require_word(${text})`,
  },
  { encloses: true, module: IMPORT_RE, code: (text) => `if patterns.match(r"[a-z]+\\Z", ${text}):` },
  {
    encloses: true,
    module: "def is_word(text):\n    return bool(text) and text.isalpha()",
    code: (text) => `if is_word(${text}):`,
  },
]
