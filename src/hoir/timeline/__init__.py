"""Who did what, with what, and when: in long recordings and live video."""

from hoir.timeline.result import Timeline
from hoir.timeline.run import Sources, TimelineKeywords, make_timeline

__all__ = ["Sources", "Timeline", "TimelineKeywords", "make_timeline"]
