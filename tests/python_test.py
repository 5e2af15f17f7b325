"""Runs tests/python on the wheel in dist/, in a virtual environment that has PyPI's Arrow libraries."""

import os
import subprocess
import sys
from pathlib import Path

from run_case import PROJECT

if __name__ == "__main__":
    environment = Path(os.environ["BUILD"]) / "python-tests"
    tests = PROJECT / "tests/python"
    install = [environment / "bin/python", "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    for command in [
        [os.environ["PYTHON"], "-m", "venv", environment],
        [*install, "-r", tests / "requirements.txt"],
        [*install, "--force-reinstall", *(PROJECT / "dist").glob("*.whl")],
        [environment / "bin/pytest", "-q", "-p", "no:cacheprovider", tests, *sys.argv[1:]],
    ]:
        subprocess.run(command, check=True)
