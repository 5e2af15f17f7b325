"""Runs tests/python or tests/spark on the wheel in dist/, in a virtual environment with their packages."""

import os
import subprocess
import sys
from pathlib import Path

from run_case import PROJECT

if __name__ == "__main__":
    folder, *arguments = sys.argv[1:]
    environment = Path(os.environ["BUILD"]) / f"{folder}-tests"
    tests = PROJECT / "tests" / folder
    install = [environment / "bin/python", "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    for command in [
        [os.environ["PYTHON"], "-m", "venv", environment],
        [*install, "-r", tests / "requirements.txt"],
        [*install, "--force-reinstall", *(PROJECT / "dist").glob("*.whl")],
        [environment / "bin/pytest", "-q", "-p", "no:cacheprovider", tests, *arguments],
    ]:
        subprocess.run(command, check=True)
