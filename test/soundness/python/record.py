"""Runs scripts with the calls that start a program replaced by ones that only note their command line.

It reads a JSON list of runs, and prints for each the commands and the error that ended it.
"""

import io
import json
import os
import runpy
import subprocess
import sys
import traceback


def run(script, words=(), input="", variables=None):
    commands = []

    def note(args, **_):
        commands.append(args if isinstance(args, str) else " ".join(args))

    os.system = subprocess.run = subprocess.Popen = subprocess.check_output = note
    os.environ.update(variables or {})
    sys.argv = [script, *words]
    sys.stdin = io.StringIO(input)
    sys.stderr = io.StringIO()
    sys.path.insert(0, os.path.dirname(script))
    try:
        runpy.run_path(script, run_name="__main__")
    except BaseException:
        return {"commands": commands, "error": traceback.format_exc(limit=-1)}
    return {"commands": commands}


# Each run gets a process of its own, so that no module or variable is left from the one before.
for settings in json.load(sys.stdin):
    child = os.fork()
    if child == 0:
        print(json.dumps(run(**settings)), flush=True)
        os._exit(0)
    os.waitpid(child, 0)
