"""Cues in the cache, an entry for each cue of each clip."""

import io

import numpy as np

from hoir.cache import entry_file, read_entry, write_entry
from hoir.cues.sequence import Timed


class CueCache:
    def get(self, key: str) -> Timed | None:
        if not (content := read_entry(entry_file("cues", key))):
            return None
        arrays = io.BytesIO(content)
        return Timed(np.load(arrays), np.load(arrays))

    def put(self, key: str, cue: Timed) -> None:
        np.save(content := io.BytesIO(), cue.times_s)
        np.save(content, cue.values)
        write_entry(entry_file("cues", key), content.getvalue())
