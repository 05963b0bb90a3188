"""A project's model, and how well it does on people that it has not seen."""

import json
from pathlib import Path
from typing import Any

from hoir.api import experiment
from hoir.datasets import Data, read_data
from hoir.datasets.segment import BACKGROUND
from hoir.errors import InputError
from hoir.evaluation import Evaluation
from hoir.files import checksum, write_atomically
from hoir.model import train
from hoir.recognizer.model_file import read_model
from hoir.workspace.labels import UNNAMED
from hoir.workspace.project import Project

_FIGURES = (
    "accuracy",
    "interval",
    "clips",
    "split",
    "caveat",
    "classes",
    "confusion",
    "cue_weights",
)


def train_project(project: Project, skip_unreadable: bool, **keywords: Any) -> None:
    """The earlier model stands until the new one has been tested."""
    summary: dict[str, Any] = {"labels": project.labels_name}
    data = _training_data(project)
    model = train(data, skip_unreadable=skip_unreadable, **keywords)
    try:
        tested = experiment(data, ["accuracy"], skip_unreadable=skip_unreadable, **keywords)
        assert tested.accuracy
        summary |= _summary(project, tested.accuracy)
    except InputError as error:  # too few subjects or clips to leave some out
        summary["untested"] = str(error)
    project.evaluation_file.unlink(missing_ok=True)
    model.save(project.model_file)
    write_atomically(project.evaluation_file, json.dumps(summary).encode())


def adopt_model(project: Project, file: Path) -> None:
    """Make a model that was trained elsewhere the project's."""
    read_model(file)
    if checksum(file) != project.model_name:
        project.evaluation_file.unlink(missing_ok=True)
        write_atomically(project.model_file, file.read_bytes())


def read_evaluation(project: Project) -> dict[str, Any] | None:
    try:
        summary: dict[str, Any] = json.loads(project.evaluation_file.read_bytes())
    except (FileNotFoundError, ValueError):
        return None
    return summary | {"is_stale": summary["labels"] != project.labels_name}


def _training_data(project: Project) -> Data:
    """As `hoir train labels.csv --coded background.csv` reads it."""
    labels, tables = project.labels, project.tables
    if len({segment.label for segment in labels} - {BACKGROUND}) < 2:
        raise InputError("label stretches of two classes or more, and then train")
    project.readable({segment.source for segment in labels})
    coded = tables.background_file if tables.background_file.exists() else None
    return read_data(tables.labels_file, coded=coded)


def _summary(project: Project, evaluation: Evaluation) -> dict[str, Any]:
    summary = {name: getattr(evaluation, name) for name in _FIGURES}
    if unnamed := sum(subject.startswith(UNNAMED) for subject in evaluation.per_subject):
        summary["caveat"] = (
            f"Videos without a subject ({unnamed}) each count as a person of their own, so the "
            "figure flatters if their people are in other videos too."
        )
    summary["trials"] = [
        {
            "video": project.id_of(trial.segment.source),
            **{name: getattr(trial.segment, name) for name in ("label", "start_s", "end_s")},
            "predicted": trial.predicted,
            "confidence": trial.confidence,
        }
        for trial in evaluation.trials
    ]
    return summary
