"""A project and its videos as JSON, for the app to show."""

from collections import Counter
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from hoir.datasets import Segment
from hoir.datasets.overlaps import by_source, span_of
from hoir.datasets.segment import BACKGROUND
from hoir.draw.overlay import CHAINS
from hoir.people.track import POINTS, Pose, Silhouette
from hoir.workspace.adding import MAX_UPLOAD_BYTES
from hoir.workspace.project import Project
from hoir.workspace.review import PAGE_S, Review, reviewed_ids

Json = dict[str, Any]


def overview(project: Project) -> Json:
    revision, labels, subjects = project.revision, project.labels, project.subjects
    own, reviewed = by_source(labels), reviewed_ids(project)
    counts = Counter(label.label for label in labels)
    people = Counter(name for name, subject in {(s.label, s.subject) for s in labels} if subject)
    return {
        "revision": revision,
        "labels_file": str(project.tables.labels_file),
        "model_file": str(project.model_file) if project.model_name else None,
        "max_upload_bytes": MAX_UPLOAD_BYTES,
        "classes": [
            {"name": name, "labels": counts[name], "subjects": people[name]}
            for name in project.classes
        ],
        "videos": [
            {
                "id": video_id,
                "name": video.name,
                "path": str(video),
                "subject": subjects.get(video),
                "labels": Counter(s.label for s in own.get(video, []) if s.label != BACKGROUND),
                "is_reviewed": video_id in reviewed,
            }
            for video_id, video in project.videos.items()
        ],
    }


def video_overview(project: Project, video: Path) -> Json:
    labels = sorted((label for label in project.labels if label.source == video), key=span_of)
    found = (review := Review(project, video)).findings()
    return {
        "labels": [label_record(label) for label in labels],
        "events": [
            label_record(event) | {"confidence": event.confidence, "cues": event.cue_shares}
            for event in review.open_events()
        ],
        "review": found
        and {
            "name": found.drawings,
            "found": len(found.events),
            "is_stale": found.model != project.model_name,
            "size": found.size,
            "page_s": PAGE_S,
        },
    }


def label_record(label: Segment) -> Json:
    return {
        name: getattr(label, name) for name in ("label", "start_s", "end_s", "person", "object")
    }


def people_page(project: Project, video: Path, page: int) -> list[Json]:
    return [
        {
            "time_s": drawing.time_s,
            "people": {n: _shapes(s.pose(drawing.time_s)) for n, s in drawing.people.items()},
        }
        for drawing in Review(project, video).drawings(page)
    ]


def _shapes(pose: Pose) -> Json:
    """In the pixels of the review's `size`. A missing point is null."""
    places = {
        name: None if np.isnan(x) else [round(x, 1), round(y, 1)]
        for name, (x, y, _) in zip(POINTS, pose.points.tolist(), strict=True)
    }
    return {
        "box": pose.box,
        "outlines": _outlines(pose.silhouette) if pose.silhouette else [],
        "limbs": [[places[name] for name in chain] for chain in CHAINS],
        "object": pose.object and {"name": pose.object.name, "box": pose.object.box},
    }


def _outlines(silhouette: Silhouette) -> list[list[list[float]]]:
    cells = (silhouette.scores > 0).astype(np.uint8)
    to_frame = silhouette.region.from_grid(*cells.shape)
    contours = cv2.findContours(cells, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]
    corners = (cv2.approxPolyDP(contour, 0.7, True)[:, 0] for contour in contours)
    return [(own @ to_frame[:, :2] + to_frame[:, 2]).round(1).tolist() for own in corners]
