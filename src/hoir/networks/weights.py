"""Where a network's weights come from: the package, the model hub, or a folder."""

import hashlib
import os
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from hoir.cache import remembered_checksum
from hoir.errors import InputError

PACKAGED_BODY = Path(__file__).with_name("body.safetensors")
_FILES = ("config.json", "model.safetensors")
_TOKENIZER = "tokenizer.json"
_HINT = "name a folder with --set networks.detector=FOLDER or --set networks.appearance=FOLDER"


@dataclass(frozen=True)
class Weights:
    """A safetensors file. A pretrained network's config.json lies beside it."""

    file: Path
    checksum: str
    revision: str | None = None  # the hub's commit, so that a stored model can ask for it again
    content: bytes = field(default=b"", repr=False)  # the body network's, which models carry
    hub_name: str | None = None

    def __reduce__(self) -> tuple[object, ...]:
        """On another machine, a pretrained network is looked up by its name."""
        if self.content:
            return body_weights, (self.file, self.content)
        return _same_weights, (self.hub_name or str(self.file.parent), self.revision, self.checksum)


def body_weights(file: Path = PACKAGED_BODY, content: bytes | None = None) -> Weights:
    """The body network's weights, from a file of their own or as a model file carried them."""
    content = file.read_bytes() if content is None else content
    return Weights(file, hashlib.sha256(content).hexdigest(), content=content)


def pretrained_weights(name: str, revision: str | None = None) -> Weights:
    """Weights from a folder, or by name from the hub, which is asked only the first time."""
    folder = Path(name)
    if folder.is_dir() or folder.is_absolute():
        if missing := [file for file in _FILES if not (folder / file).is_file()]:
            raise InputError(
                f"{folder}: a network's folder must hold {' and '.join(missing)}; {_HINT}"
            )
        return Weights(file := folder / _FILES[1], remembered_checksum(file))
    file = _from_hub(name, revision, *_FILES)
    return Weights(file, remembered_checksum(file), file.parent.name, hub_name=name)


def _same_weights(name: str, revision: str | None, expected: str) -> Weights:
    if (weights := pretrained_weights(name, revision)).checksum != expected:
        raise InputError(f"{name}: a worker has other weights under this name")
    return weights


def tokenizer_file(weights: Weights) -> Path:
    """The file that turns text into tokens for these weights."""
    if weights.hub_name:
        return _from_hub(weights.hub_name, weights.revision, _TOKENIZER)
    if not (file := weights.file.with_name(_TOKENIZER)).is_file():
        raise InputError(f"{file.parent}: to read words, it must also hold {_TOKENIZER}")
    return file


def _from_hub(name: str, revision: str | None, *files: str) -> Path:
    """The last of some files."""
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    try:
        paths = [try_to_load_from_cache(name, file, revision=revision) for file in files]
        if not all(isinstance(path, str) for path in paths):
            paths = [hf_hub_download(name, file, revision=revision) for file in files]
            with suppress(Exception):  # if there is one, fetch it now, so as not to go online again
                hf_hub_download(name, _TOKENIZER, revision=revision)
    except Exception as error:  # the hub's client passes on the errors of whichever library it uses
        raise InputError(
            f"{name}: it is not a folder, and it could not be fetched from the model hub "
            f"({type(error).__name__}). Go online for the first run, or {_HINT}"
        ) from error
    return Path(str(paths[-1]))
