"""Registered models."""

import json
import re
from difflib import get_close_matches
from pathlib import Path

from bearinglab.domain.errors import BearingLabError, require_choice
from bearinglab.tracking.paging import all_pages
from bearinglab.tracking.search import existing_store, finished_run
from bearinglab.tracking.store import Store, store_errors

MODEL_FILES = "data/model"
MAX_NAMES_LISTED = 10
VERSIONS_TAG = "mlflow.modelVersions"


def register(run_id: str, name: str) -> str:
    """Add the run's model as the next version of `name`. Returns its MLflow URI."""
    if not re.fullmatch(r"\w[\w .-]*", name):
        raise BearingLabError(f"Cannot name a model {name!r}. Use letters, digits, _, . and -.")
    store = existing_store()
    finished_run(store, run_id)
    with store_errors():
        source, model_id = _model_of(store, run_id)
        if name not in _registered_names(store):
            store.client.create_registered_model(name)
        added = store.client.create_model_version(name, source, run_id, model_id=model_id)
        if model_id:
            _link_version(store, model_id, name, str(added.version))
        return f"models:/{name}/{added.version}"


def run_of_model(store: Store, reference: str) -> str:
    """The run behind a run id, or behind NAME, NAME/VERSION or NAME@ALIAS in the registry."""
    bare = re.sub(r"^(runs|models):/", "", reference)
    name, separator, which = re.split(r"([/@]|$)", bare, maxsplit=1)
    with store_errors():
        known = _registered_names(store)
        if name in known:
            model = store.client.get_registered_model(name)
            newest = max((int(each.version) for each in model.latest_versions), default=0)
            choices = {f"@{alias}": version for alias, version in model.aliases.items()}
            choices |= {f"/{version}": version for version in range(1, newest + 1)}
            wanted = separator + which if which not in ("", "latest") else f"/{newest}"
            require_choice(f"The version of model {name}", wanted, choices)
            return str(store.client.get_model_version(name, str(choices[wanted])).run_id)
    if not re.fullmatch(r"[0-9a-f]{32}", name):
        closest = get_close_matches(name, known, MAX_NAMES_LISTED, cutoff=0)
        more = ", …" if len(known) > len(closest) else ""
        listed = f" ({', '.join(closest)}{more})" if known else ""
        raise BearingLabError(
            f"{reference} is not a model folder, a run id or a registered model{listed}. "
            "A run prints its id and its folder when it ends."
        )
    return str(finished_run(store, name).info.run_id)


def download_model(store: Store, run_id: str, folder: Path) -> Path:
    """Fetch the run's model folder to somewhere under `folder`."""
    with store_errors():
        from mlflow.artifacts import download_artifacts

        files = f"{_model_of(store, run_id)[0]}/{MODEL_FILES}"
        return Path(download_artifacts(files, dst_path=str(folder), tracking_uri=store.uri))


def _model_of(store: Store, run_id: str) -> tuple[str, str | None]:
    """Where the run's latest model lies, and its id. Release 0.1.0 kept it in the run's files."""
    from mlflow.artifacts import list_artifacts

    run = store.client.get_run(run_id)
    place, model_id = f"{run.info.artifact_uri}/model", None
    query = f"source_run_id = '{run.info.run_id}' AND status = 'READY'"
    if logged := store.client.search_logged_models([run.info.experiment_id], query, max_results=1):
        place, model_id = logged[0].artifact_location, logged[0].model_id
    if not list_artifacts(place, tracking_uri=store.uri):
        raise BearingLabError(f"Run {run_id} has no model. Choose another run.")
    return place, model_id


def _link_version(store: Store, model_id: str, name: str, version: str) -> None:
    """The UI lists a model's versions from a tag, which a server sets and a database does not."""
    linked = json.loads(store.client.get_logged_model(model_id).tags.get(VERSIONS_TAG, "[]"))
    if (name, version) not in [(each["name"], str(each["version"])) for each in linked]:
        linked.append({"name": name, "version": version})
        store.client.set_logged_model_tags(model_id, {VERSIONS_TAG: json.dumps(linked)})


def _registered_names(store: Store) -> list[str]:
    return [model.name for model in all_pages(store.client.search_registered_models)]
