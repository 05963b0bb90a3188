"""Cues on disk, a file for each cue of each clip."""

import io
import warnings
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from hoir.cues.sequence import Timed
from hoir.errors import InputWarning
from hoir.files import write_atomically


@dataclass(frozen=True)
class CueCache:
    """Entries are written whole and checked when read, so a damaged one is simply made again."""

    folder: Path

    def get(self, key: str) -> Timed | None:
        try:
            with np.load(io.BytesIO(self._file(key).read_bytes())) as arrays:
                return Timed(arrays["times_s"], arrays["values"])
        except Exception:  # missing, or damaged in any of the ways that zip and NumPy report
            return None

    def put(self, key: str, cue: Timed) -> None:
        np.savez(content := io.BytesIO(), times_s=cue.times_s, values=cue.values)
        try:
            write_atomically(self._file(key), content.getvalue(), durable=False)
        except OSError as error:
            message = (
                f"{self.folder}: cannot write to the cache ({error.strerror}); going on without"
            )
            warnings.warn(message, InputWarning, stacklevel=1)

    def _file(self, key: str) -> Path:
        return self.folder / key[:2] / f"{key}.npz"
