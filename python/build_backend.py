"""For pip: builds the engine with its own compiler, and leaves the wheel to scikit-build-core."""

import os
import subprocess
from typing import Any

from scikit_build_core import build

build_sdist = build.build_sdist


def build_wheel(
    wheel_directory: str, config_settings: Any = None, metadata_directory: str | None = None
) -> str:
    # pip's isolation is not for the Python that the engine's build runs.
    subprocess.run(["make", "build"], check=True, env=os.environ | {"PYTHONPATH": ""})
    tools = os.path.abspath(".env/bin")
    os.environ |= {
        "PATH": f"{tools}{os.pathsep}{os.environ['PATH']}",
        "CXX": f"{tools}/g++",
        "CMAKE_EXECUTABLE": f"{tools}/cmake",
    }
    return build.build_wheel(wheel_directory, config_settings, metadata_directory)
