"""Runs tests/python or tests/spark on the wheel in dist/, in a virtual environment with their packages."""

import os
import subprocess
import sys
from pathlib import Path

from run_case import PROJECT
from sanitizers import HOSTING, IS_SANITIZED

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
    # Or Python would first load the system's older copies of libraries that we need.
    os.environ |= HOSTING | {"LD_LIBRARY_PATH": str(PROJECT / ".env/lib")}


if __name__ == "__main__":
    folder, *arguments = sys.argv[1:]
    environment = BUILD / f"{folder}-tests"
    tests = PROJECT / "tests" / folder
    install = [environment / "bin/python", "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    run(os.environ["PYTHON"], "-m", "venv", "--clear", environment)
    run(*install, "-r", tests / "requirements.txt")
    run(*install, "--force-reinstall", *(PROJECT / "dist").glob("*.whl"))
    if IS_SANITIZED:
        use_sanitized_engine(environment)
    run(environment / "bin/pytest", "-q", "-p", "no:cacheprovider", tests, *arguments)
