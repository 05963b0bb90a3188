"""The model file: safetensors with a JSON header. Opening one runs no code.

docs/model-file.md gives the layout.
"""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path

import numpy as np
from pydantic import BaseModel, ValidationError
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from hoir.errors import InputError
from hoir.files import check_writable, write_atomically
from hoir.learn.stored import Arrays
from hoir.networks.weights import Weights, pretrained_weights
from hoir.recipe import Recipe

FORMAT_VERSION = 3
MAX_MODEL_BYTES = 2**30

_BEFORE_FORMAT_3 = {"video": {"white": 0, "as_stored": True}, "classifier": {"names": False}}


class NetworkRecord(BaseModel):
    checksum: str
    revision: str | None


class Header(BaseModel):
    """All that fixes a model's answers, apart from its arrays."""

    hoir_version: str
    recipe: Recipe
    classes: list[str] | list[int]
    classes_with_nobody: list[str] | list[int]
    clips: int
    networks: dict[str, NetworkRecord]
    stage_versions: dict[str, int]
    window_s: float | None = None  # format 1 has none
    objects: dict[str, str] = {}  # by label, where the user gave one


def write_model(path: Path, header: Header, arrays: Arrays) -> None:
    check_destination(path)
    arrays = {name: np.ascontiguousarray(array) for name, array in arrays.items()}
    text = header.model_dump_json()
    metadata = {"hoir_format": str(FORMAT_VERSION), "header": text, "sha256": seal(text, arrays)}
    write_atomically(path, save(arrays, metadata))


def read_model(path: Path) -> tuple[Header, Arrays]:
    if not path.is_file():
        raise InputError(f"{path}: there is no such model file")
    if path.stat().st_size > MAX_MODEL_BYTES:
        raise InputError(f"{path}: a model may have {MAX_MODEL_BYTES // 2**30} GB at most")
    if not _starts_like_a_model(path):
        raise InputError(f"{path}: it is not a hoir model")
    try:
        with safe_open(path, "np") as file:
            metadata = file.metadata()
            if int(metadata["hoir_format"]) > FORMAT_VERSION:
                raise InputError(f"{path}: a newer hoir made this model; upgrade hoir to open it")
            arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        if metadata["sha256"] != seal(metadata["header"], arrays):
            raise ValueError
        header = json.loads(metadata["header"])
        for section, settings in _BEFORE_FORMAT_3.items():
            header["recipe"][section] = settings | header["recipe"].get(section, {})
        return Header.model_validate(header), arrays
    except ValidationError as error:
        raise InputError(f"{path}: it has settings that this hoir lacks; upgrade hoir") from error
    except (
        SafetensorError,
        AttributeError,
        KeyError,
        RecursionError,
        TypeError,
        ValueError,
    ) as error:
        raise InputError(f"{path}: this model file is damaged or cut off") from error


def check_destination(path: Path) -> None:
    """Refuse a place where a model cannot be written, or would replace something else."""
    check_writable(path)
    if path.exists() and path.stat().st_size and not _starts_like_a_model(path):
        raise InputError(f"{path}: it exists and is not a hoir model, so it is not replaced")


def _starts_like_a_model(path: Path) -> bool:
    with path.open("rb") as file:
        start = file.read(2**20)
    return start[8:].startswith(b'{"__metadata__"') and (
        b'"hoir_format"' in start or b"hoir_version" in start
    )


def seal(header: str, arrays: Arrays) -> str:
    """A checksum of a model."""
    content = hashlib.sha256(header.encode())
    for name, array in sorted(arrays.items()):
        content.update(f"{name}{array.dtype}{array.shape}".encode() + array.tobytes())
    return content.hexdigest()


def same_networks(
    path: Path, records: Mapping[str, NetworkRecord], recipe: Recipe
) -> dict[str, Weights]:
    """The pretrained networks that a model was trained with. Others would change its answers."""
    weights = {}
    for name in sorted(records.keys() & {"detector", "appearance"}):
        source = getattr(recipe.networks, name)
        weights[name] = pretrained_weights(source, records[name].revision)
        if weights[name].checksum != records[name].checksum:
            raise InputError(
                f"{path}: it was trained with other {name} weights than those of {source}; "
                f"pass their folder with --set networks.{name}=FOLDER, or train again"
            )
    return weights
