"""Putting the store right after a killed process or a moved folder."""

import sqlite3
from contextlib import closing
from pathlib import Path
from typing import Any
from urllib.parse import urlparse
from urllib.request import url2pathname

from bearinglab.support.process import has_died
from bearinglab.tracking.paging import all_pages

PATH_COLUMNS = (
    ("experiments", "artifact_location"),
    ("runs", "artifact_uri"),
    ("logged_models", "artifact_location"),
    ("model_versions", "source"),
    ("model_versions", "storage_location"),
)


def close_abandoned_runs(client: Any, experiment_id: str) -> None:
    """A process that gets SIGKILL cannot end its run, so the next command does."""
    for run in all_pages(client.search_runs, [experiment_id], "attributes.status = 'RUNNING'"):
        if has_died(run.data.tags.get("process", "")):
            client.set_tag(run.info.run_id, "failure", "The process died before the run ended.")
            client.set_terminated(run.info.run_id, "KILLED")


def follow_moved_folder(database: Path, artifacts: Path) -> None:
    """MLflow stores absolute paths; point them at the `mlruns` folder beside the database."""
    new = artifacts.as_uri()
    with closing(sqlite3.connect(database, timeout=20)) as connection, connection:
        query = "SELECT artifact_location FROM experiments WHERE artifact_location LIKE ?"
        for (old,) in set(connection.execute(query, ["file:%/mlruns"])) - {(new,)}:
            if not artifacts.exists() and Path(url2pathname(urlparse(old).path)).exists():
                continue  # only the database moved
            for table, column in PATH_COLUMNS:
                connection.execute(
                    f"UPDATE {table} SET {column} = :new || substr({column}, length(:old) + 1) "
                    f"WHERE substr({column} || '/', 1, length(:old) + 1) = :old || '/'",
                    {"old": old, "new": new},
                )
