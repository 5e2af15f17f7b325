"""Java libraries for the tests."""

import os
import shutil
import subprocess
from pathlib import Path

# The environment's Java knows only public authorities, and a company's mirror is signed by its own.
SYSTEM_CERTIFICATES = Path("/etc/ssl/certs/java/cacerts")


def fetch_jars(name: str) -> Path:
    """Those of tests/NAME/pom.xml, into the build folder, where a copy of the pom marks them as complete."""
    pom = Path(__file__).parent / name / "pom.xml"
    jars = Path(os.environ["BUILD"]) / name
    mark = jars / pom.name
    if not mark.exists() or mark.read_text() != pom.read_text():
        shutil.rmtree(jars, ignore_errors=True)
        trust = [f"-Djavax.net.ssl.trustStore={SYSTEM_CERTIFICATES}"] if SYSTEM_CERTIFICATES.exists() else []
        goal = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies"
        subprocess.run(["mvn", "-B", "-q", *trust, "-f", pom, goal, f"-DoutputDirectory={jars}"], check=True)
        shutil.copy(pom, mark)
    return jars
