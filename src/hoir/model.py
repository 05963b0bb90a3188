"""The model as users hold it."""

from __future__ import annotations

from typing import TYPE_CHECKING, Unpack

from hoir.recognizer import Labeller

if TYPE_CHECKING:
    from hoir.timeline import Sources, Timeline, TimelineKeywords
    from hoir.timeline.outputs import Files


class Recognizer(Labeller):
    """Labels clips and finds events. Get one from `hoir.train`, `.load` or `.from_labels`."""

    def timeline(
        self, sources: Sources, output: Files = None, **keywords: Unpack[TimelineKeywords]
    ) -> Timeline:
        """Who did what, with what, and when: in recordings, folders of them, a camera or a stream.

        docs/timeline.md gives the keywords.
        """
        from hoir.timeline import make_timeline  # `predict` starts sooner without it

        return make_timeline(self, sources, output, **keywords)


train, load, from_labels = Recognizer.train, Recognizer.load, Recognizer.from_labels
