// What the tables of src/effects need to know of the way in which Python's calls are shown to them.

/** Starts the name of each API, as in `python:subprocess.run`. */
export const PYTHON = "python:"

/** A call's keyword arguments come as one last object, which has this property. */
export const KEYWORDS_MARK = "@@keywords"

const STANDARD_MODULES = new Set(
  `__future__ abc argparse array ast asyncio atexit base64 binascii bisect builtins bz2 calendar cmd code codecs
  collections concurrent configparser contextlib contextvars copy csv dataclasses datetime decimal difflib email enum
  fnmatch fractions functools getopt getpass glob gzip hashlib heapq html http importlib inspect io ipaddress itertools
  json keyword locale logging lzma math mimetypes multiprocessing operator optparse os pathlib pickle platform plistlib
  pprint queue random re secrets select shlex shutil signal socket sqlite3 ssl stat statistics string struct subprocess
  sys tarfile tempfile textwrap threading time token tokenize tomllib traceback types typing unicodedata urllib uuid
  warnings weakref xml zipfile zlib zoneinfo`.split(/\s+/),
)

/** Whether a name is that of one of the standard library's commonly used modules. */
export const isStandardModule = (name: string): boolean => STANDARD_MODULES.has(name)
