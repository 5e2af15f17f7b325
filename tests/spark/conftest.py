import os
import sys
from pathlib import Path

import pyspark
import pytest
from pyspark.sql import SparkSession

sys.path.append(str(Path(__file__).parent.parent))

os.environ |= {
    "SPARK_HOME": str(Path(pyspark.__file__).parent),
    "SPARK_LOCAL_IP": "127.0.0.1",
    "PYSPARK_PYTHON": sys.executable,
}


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def spark(tmp_path_factory):
    """Two executors, each a process of its own, which work in another folder than the driver."""
    settings = {
        "spark.master": "local-cluster[2,1,1024]",
        "spark.ui.enabled": "false",
        "spark.sql.warehouse.dir": str(tmp_path_factory.mktemp("warehouse")),
        "spark.sql.session.timeZone": "UTC",
        "spark.sql.shuffle.partitions": "2",
        "spark.default.parallelism": "4",
    }
    with SparkSession.builder.config(map=settings).getOrCreate() as session:
        yield session
