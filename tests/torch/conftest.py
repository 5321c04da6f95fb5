"""with_daemon runs these tests, and says where its daemon and the build are."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

BUILD = Path(os.environ["GEMMD_BUILD"])
PACKAGE = Path(__file__).parents[2] / "client-lib/python"

os.environ["GEMMD_LIBRARY"] = str(BUILD / "lib/libgemmd.so")
os.environ["PYTHONPATH"] = str(PACKAGE)
os.environ["XDG_CACHE_HOME"] = str(BUILD / "cache")  # where enable() keeps what it compiles
# Threads gain these small cases nothing, and spin while they wait for a core that other tests have.
os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"
sys.path.insert(0, str(PACKAGE))


@pytest.fixture(scope="session")
def gemmctl():
    def run(*arguments):
        command = [BUILD / "bin/gemmctl", *arguments, "--json"]
        return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)

    return run
