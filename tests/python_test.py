"""Runs tests/python or tests/spark on the wheel in dist/, in a virtual environment with their packages."""

import os
import subprocess
import sys
from pathlib import Path

from run_case import PROJECT

BUILD = Path(os.environ["BUILD"])


def run(*command):
    subprocess.run(command, check=True)


def use_sanitized_engine(environment):
    """Puts a module that calls this build in place of the wheel's."""
    module = environment / "module"
    choices = [f"-Dengine_build={BUILD}", f"-DPython_EXECUTABLE={environment}/bin/python"]
    run("cmake", "-S", PROJECT / "python", "-B", module, "-G", "Ninja", *choices)
    run("cmake", "--build", module)
    (installed,) = environment.glob("lib/*/site-packages/edgemill/_native*.so")
    installed.unlink()
    installed.symlink_to(next(module.glob("_native*.so")))
    os.environ["LD_PRELOAD"] = os.environ["SANITIZER_LIBRARIES"]
    # Python frees little at its end, and Java handles its own faults.
    os.environ["ASAN_OPTIONS"] += ":detect_leaks=0:handle_segv=0"


if __name__ == "__main__":
    folder, *arguments = sys.argv[1:]
    environment = BUILD / f"{folder}-tests"
    tests = PROJECT / "tests" / folder
    install = [environment / "bin/python", "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    run(os.environ["PYTHON"], "-m", "venv", environment)
    run(*install, "-r", tests / "requirements.txt")
    run(*install, "--force-reinstall", *(PROJECT / "dist").glob("*.whl"))
    if "SANITIZER_LIBRARIES" in os.environ:
        use_sanitized_engine(environment)
    run(environment / "bin/pytest", "-q", "-p", "no:cacheprovider", tests, *arguments)
