"""Cases that share a real server, each for some of its brands."""

import time
import traceback
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from program import Program

Test = Callable[[Any, Program], None]


class Suite:
    def __init__(self) -> None:
        self.tests: list[tuple[Test, tuple[str, ...]]] = []

    def on(self, *brands: str) -> Callable[[Test], None]:
        """With no brand, a case is for all."""
        return lambda test: self.tests.append((test, brands))

    def run(
        self, brand: str, server: Any, folder: Path, names: Sequence[str], prepare: Callable[[str], None]
    ) -> int:
        """Runs those that are named, or all, and returns how many failed."""
        failures = 0
        for test, brands in self.tests:
            if (brands and brand not in brands) or (names and test.__name__ not in names):
                continue
            start = time.monotonic()
            prepare(test.__name__)
            try:
                test(server, Program(folder / test.__name__))
            except AssertionError:
                traceback.print_exc()
                failures += 1
            print(f"{test.__name__}: {time.monotonic() - start:.1f} s", flush=True)
        return failures
