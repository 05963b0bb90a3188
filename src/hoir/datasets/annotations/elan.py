"""ELAN's .eaf files: one recording each."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path
from urllib.parse import quote, unquote
from xml.etree.ElementTree import Element, ParseError, SubElement, fromstring, indent, tostring

from hoir.datasets.annotations.common import Reading
from hoir.datasets.cells import tidy
from hoir.datasets.segment import Segment
from hoir.errors import InputError

_DETAILS = ("object", "confidence")  # types of the tiers that hoir writes below a person's own
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")

Span = tuple[float, float]


def read_elan(reading: Reading) -> list[Segment]:
    """A tier's participant is the person. A reference tier takes its times from its parent."""
    try:
        root = fromstring(reading.file.read_bytes())
    except (ParseError, ValueError, LookupError) as error:
        raise InputError(
            f"{reading.file}: it is not an ELAN file, or it is damaged ({error})"
        ) from error
    with reading.at("its annotations"):
        source, offset_s = _media(root, reading)
        spans, details = _spans(root), dict[tuple[Span | None, str | None, str], str]()
        tiers = [tier for tier in root.iter("TIER") if _values(tier)]
        for tier in (tier for tier in tiers if _is_detail(tier)):
            kind, parent = tier.attrib["LINGUISTIC_TYPE_REF"], tier.get("PARENT_REF")
            details |= {(spans.get(key), parent, kind): text for key, text in _values(tier)}
        segments, untimed = [], 0
        for tier in _chosen([tier for tier in tiers if not _is_detail(tier)], reading):
            for key, label in _values(tier):
                if (span := spans.get(key)) is None:
                    untimed += 1
                    continue
                held, confidence = (details.get((span, tier.get("TIER_ID"), d)) for d in _DETAILS)
                segments.append(
                    reading.segment(
                        *(source, label, span[0] + offset_s, span[1] + offset_s),
                        person=tidy(tier.get("PARTICIPANT", "")) or None,
                        object=held,
                        confidence=float(confidence) if confidence else None,
                    )
                )
    if untimed:
        reading.warn(f"{untimed} annotations are not aligned in time, and are left out")
    return segments


def elan_text(events: Sequence[Segment], sources: Sequence[Path], folder: Path) -> str:
    """A tier for each person, and more where their events overlap. `folder` is the file's own."""
    (source,) = sources
    now = datetime.now(UTC).isoformat(timespec="seconds")
    root = Element("ANNOTATION_DOCUMENT", AUTHOR="hoir", DATE=now, FORMAT="3.0", VERSION="3.0")
    root.set("xmlns:xsi", "http://www.w3.org/2001/XMLSchema-instance")
    root.set("xsi:noNamespaceSchemaLocation", "http://www.mpi.nl/tools/elan/EAFv3.0.xsd")
    header = SubElement(root, "HEADER", MEDIA_FILE="", TIME_UNITS="milliseconds")
    kind = "video/mp4" if source.suffix.lower() == ".mp4" else "video/*"
    address = (folder / source).resolve().as_uri()
    media = SubElement(header, "MEDIA_DESCRIPTOR", MEDIA_URL=address, MIME_TYPE=kind)
    if not source.is_absolute():
        media.set("RELATIVE_MEDIA_URL", "./" + quote(source.as_posix(), errors="surrogateescape"))
    SubElement(header, "PROPERTY", NAME="lastUsedAnnotationId").text = str(3 * len(events))
    slots = SubElement(root, "TIME_ORDER")
    times = sorted(
        (round(1000 * (t or 0)), i, j)
        for i, e in enumerate(events)
        for j, t in enumerate((e.start_s, e.end_s))
    )
    slot_of = {(i, j): f"ts{number}" for number, (_, i, j) in enumerate(times, 1)}
    for time_ms, i, j in times:
        SubElement(slots, "TIME_SLOT", TIME_SLOT_ID=slot_of[i, j], TIME_VALUE=str(time_ms))
    tiers: dict[tuple[str | None, int], list[Element]] = {}
    busy_s: dict[tuple[str | None, int], float] = {}
    for index, event in sorted(enumerate(events), key=lambda pair: pair[1].start_s):
        key = event.person, 1
        while busy_s.get(key, 0) > event.start_s:
            key = event.person, key[1] + 1
        busy_s[key] = event.end_s or 0
        own, *below = tiers[key] = tiers.get(key) or _add_tiers(root, *key)
        span = {f"TIME_SLOT_REF{j + 1}": slot_of[index, j] for j in range(2)}
        _annotate(own, "ALIGNABLE_ANNOTATION", 3 * index + 1, event.label, span)
        for step, (tier, detail) in enumerate(zip(below, _DETAILS, strict=True), 2):
            if (value := getattr(event, detail)) is not None:
                parent = {"ANNOTATION_REF": f"a{3 * index + 1}"}
                _annotate(tier, "REF_ANNOTATION", 3 * index + step, value, parent)
    SubElement(root, "LINGUISTIC_TYPE", LINGUISTIC_TYPE_ID="action", TIME_ALIGNABLE="true")
    association = "Symbolic_Association"
    for detail in _DETAILS:
        attributes = {"LINGUISTIC_TYPE_ID": detail, "CONSTRAINTS": association}
        SubElement(root, "LINGUISTIC_TYPE", attributes, TIME_ALIGNABLE="false")
    SubElement(root, "CONSTRAINT", STEREOTYPE=association, DESCRIPTION="One to one with its parent")
    indent(root)
    text = _NOT_IN_XML.sub("\ufffd", tostring(root, "unicode"))
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{text}\n'


def _add_tiers(root: Element, person: str | None, layer: int) -> list[Element]:
    name = ("events" if person is None else f"person {person}") + (
        f" ({layer})" if layer > 1 else ""
    )
    who = {"PARTICIPANT": person} if person else {}
    tiers = [SubElement(root, "TIER", who, TIER_ID=name, LINGUISTIC_TYPE_REF="action")]
    for detail in _DETAILS:
        attributes = who | {"TIER_ID": f"{name}: {detail}", "PARENT_REF": name}
        tiers.append(SubElement(root, "TIER", attributes, LINGUISTIC_TYPE_REF=detail))
    return tiers


def _annotate(tier: Element, kind: str, number: int, value: object, links: dict[str, str]) -> None:
    annotation = SubElement(SubElement(tier, "ANNOTATION"), kind, links, ANNOTATION_ID=f"a{number}")
    SubElement(annotation, "ANNOTATION_VALUE").text = str(value)


def _is_detail(tier: Element) -> bool:
    return tier.get("LINGUISTIC_TYPE_REF") in _DETAILS and "PARENT_REF" in tier.attrib


def _values(tier: Element) -> list[tuple[str, str]]:
    texts = ((a, tidy(a.findtext("ANNOTATION_VALUE") or "")) for a in tier.iterfind("ANNOTATION/*"))
    return [(annotation.attrib["ANNOTATION_ID"], text) for annotation, text in texts if text]


def _chosen(tiers: list[Element], reading: Reading) -> list[Element]:
    names = [tier.attrib["TIER_ID"] for tier in tiers]
    if reading.tiers is not None:
        if not (chosen := [tier for tier in tiers if tier.get("TIER_ID") in reading.tiers]):
            reading.warn(f"it has none of the named tiers, only: {', '.join(names)}")
        return chosen
    for tier in (tier for tier in tiers if tier.get("PARENT_REF") in names):
        raise InputError(
            f"{reading.file}: the labels may be on the tier {tier.get('PARENT_REF')!r} or on "
            f"{tier.get('TIER_ID')!r} below it; choose with --tiers from: {', '.join(names)}"
        )
    return tiers


def _spans(root: Element) -> dict[str, Span]:
    """Of each annotation whose times are known, or whose parent's are."""
    slots = (slot.attrib for slot in root.iter("TIME_SLOT") if "TIME_VALUE" in slot.attrib)
    times_s = {slot["TIME_SLOT_ID"]: int(slot["TIME_VALUE"]) / 1000 for slot in slots}
    spans = {}
    for own in (annotation.attrib for annotation in root.iter("ALIGNABLE_ANNOTATION")):
        if (first := own["TIME_SLOT_REF1"]) in times_s and (
            last := own["TIME_SLOT_REF2"]
        ) in times_s:
            spans[own["ANNOTATION_ID"]] = times_s[first], times_s[last]
    parents = {
        a.attrib["ANNOTATION_ID"]: a.attrib["ANNOTATION_REF"] for a in root.iter("REF_ANNOTATION")
    }
    for _ in root.iter("TIER"):  # no chain of parents is longer
        if not (found := {key: spans[up] for key, up in parents.items() if up in spans}):
            break
        spans |= found
        parents = {key: up for key, up in parents.items() if key not in found}
    return spans


def _media(root: Element, reading: Reading) -> tuple[Path, float]:
    """The first video, and the time in it at which the annotations' clock starts."""
    linked = (m for m in root.iter("MEDIA_DESCRIPTOR") if "audio" not in m.get("MIME_TYPE", ""))
    media = next(linked, Element("none")).attrib
    addresses = (media[key] for key in ("RELATIVE_MEDIA_URL", "MEDIA_URL") if media.get(key))
    paths = [re.sub(r"^file:(//(?=/))?(/(?=\w:|\.))?", "", address) for address in addresses]
    names = [*map(unquote, paths), *paths, reading.file.stem]
    return reading.video(*names), int(media.get("TIME_ORIGIN", 0)) / 1000
