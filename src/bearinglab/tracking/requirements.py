"""What a logged model needs in a new environment.

bearinglab is not on PyPI, so a requirement by that name could install a stranger's package.
The model carries a wheel of the code that made it instead.
"""

import hashlib
import io
import sys
import zipfile
from base64 import urlsafe_b64encode
from functools import cache
from importlib.metadata import distribution, distributions, packages_distributions
from itertools import islice
from pathlib import Path
from pkgutil import resolve_name

from packaging.requirements import Requirement
from packaging.version import Version

from bearinglab.model.file_names import PIPELINE
from bearinglab.support.own_code import PACKAGE

WHEEL_FILE = "Wheel-Version: 1.0\nGenerator: bearinglab\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
ALWAYS_THERE = {"bearinglab", "numpy", "scipy", "sklearn", *sys.stdlib_module_names}


def requirements(model_folder: Path) -> list[str]:
    """The installed version of each library, and the wheel by its path in the logged model."""
    return [*sorted({*_own_libraries(), *_model_libraries(model_folder)}), wheel_path()]


def wheel_path() -> str:
    """Where the wheel lies in a logged model. MLflow installs requirements from that folder."""
    return f"wheels/{_release()}-py3-none-any.whl"


@cache
def wheel() -> bytes:
    """The running code as a wheel. A build tool would need the sources, a network and seconds."""
    installed, info = distribution("bearinglab"), f"{_release()}.dist-info"
    files = _files(PACKAGE, "bearinglab")
    if not (PACKAGE / "conf").is_dir():  # a checkout has the configs at its top level
        files |= _files(PACKAGE.parents[1] / "conf", "bearinglab/conf")
    for name in ("METADATA", "entry_points.txt"):
        files[f"{info}/{name}"] = (installed.read_text(name) or "").encode()
    files[f"{info}/WHEEL"] = WHEEL_FILE.encode()
    record = [f"{name},sha256={_digest(data)},{len(data)}\n" for name, data in files.items()]
    files[f"{info}/RECORD"] = "".join([*record, f"{info}/RECORD,,\n"]).encode()
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


@cache
def _release() -> str:
    return f"bearinglab-{distribution('bearinglab').version}"


def _files(folder: Path, place: str) -> dict[str, bytes]:
    return {
        f"{place}/{path.relative_to(folder).as_posix()}": path.read_bytes()
        for path in sorted(folder.rglob("*"))
        if path.parent.name != "__pycache__" and not path.name.startswith(".") and path.is_file()
    }


def _digest(data: bytes) -> str:
    return urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")


@cache
def _own_libraries() -> list[str]:
    needed = map(Requirement, distribution("bearinglab").requires or [])
    return _pinned([each.name for each in needed if not each.marker])


def _model_libraries(model_folder: Path) -> list[str]:
    """Those of a classifier or extractor from another library."""
    import skops.io

    types = skops.io.get_untrusted_types(file=model_folder / PIPELINE)
    own = [resolve_name(name) for name in types if name.startswith("bearinglab.classifiers.")]
    # A classifier of an extra stores plain arrays, so it names the libraries that it needs.
    imported = [*types, *(name for each in own for name in getattr(each, "libraries", ()))]
    if not (modules := {name.partition(".")[0] for name in imported} - ALWAYS_THERE):
        return []
    providers = packages_distributions()  # slow, so only when it is needed
    return _pinned([name for module in modules for name in providers.get(module, [])])


def _pinned(names: list[str]) -> list[str]:
    """Leaves out what came from a folder or a URL: on an index, its name may be a stranger's."""
    return [
        f"{name}=={Version(found.version).public}"
        for name in names
        for found in islice(distributions(name=name), 1)
        if found.read_text("INSTALLER") and not found.read_text("direct_url.json")
    ]
