"""The `edgemill` command of the wheel. It is outside the package, which takes time to import."""

import os
import signal
import sys


def main() -> None:
    # Python ignores it, and the program would inherit that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    program = os.path.join(os.path.dirname(__file__), "edgemill", "bin", "edgemill")
    os.execv(program, ["edgemill", *sys.argv[1:]])
