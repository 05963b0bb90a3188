"""MMAction2's lists: a path, a space and a class number on each line."""

import re
from dataclasses import replace

from hoir.datasets.annotations.common import Reading
from hoir.datasets.cells import read_text, tidy
from hoir.datasets.segment import Segment
from hoir.errors import InputError

_LINE = re.compile(r"\s*(\S.*?)\s+(\d{1,9})\s*")


def is_list(text: str) -> bool:
    first = _LINE.fullmatch(text.lstrip().partition("\n")[0][:10_000])
    return bool(first and re.search(r"\.\w{2,5}$|[/\\]", first[1]))


def read_list(reading: Reading, text: str) -> list[Segment]:
    """Labels are the numbers as they are written, unless a file names them."""
    clips = []
    for number, line in enumerate(text.splitlines(), 1):
        if match := _LINE.fullmatch(line[:10_000]):
            with reading.at(f"line {number}"):
                clips.append((Segment(reading.video(match[1])), int(match[2])))
        elif line.strip():
            raise InputError(f"{reading.file}, line {number}: it is not a path and a class number")
    names = _names(reading, {code for _, code in clips})
    return [replace(clip, label=names[code]) for clip, code in clips]


def _names(reading: Reading, codes: set[int]) -> dict[int, str]:
    if not (file := reading.class_names):
        return {code: str(code) for code in codes}
    lines = [tidy(line) for line in read_text(file).splitlines() if line.strip()]
    if all(re.match(r"\d+ \S", line) for line in lines):
        options = [{int(line.split()[0]): line.partition(" ")[2] for line in lines}]
    else:
        options = [dict(enumerate(lines, first)) for first in (0, 1)]
    fitting = [names for names in options if codes <= names.keys()]
    if len(fitting) != 1:
        cause = "may be counted from 0 or from 1" if fitting else "do not cover the list's numbers"
        raise InputError(f"{file}: its names {cause}; put each one's number and a space before it")
    return fitting[0]
