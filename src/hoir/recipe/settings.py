"""A recipe: a typed, frozen choice of the part for each stage.

Stored models lack the settings that came after them. If the default of such a setting differs from
what hoir did before, `model_file` must fill in the old value.
"""

from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

CueName = Literal[
    "body", "hands", "scene", "points", "speeds", "arms", "motion", "trunk", "legs",
    "trajectories", "liop", "posture", "lop", "spm", "gist",
]  # fmt: skip
ClassifierName = Literal["fusion", "gcn", "cnn", "fcn", "hmm"]
DepthUse = Literal["never", "always", "if-present"]
FrameCount = Annotated[int, Field(ge=1, le=64)]

SCENE_CUES = {"scene", "spm", "gist"}  # these need no people
GESTURE_CUES = {"arms", "motion", "trunk", "legs"}
JOINT_CUES = {"points", "speeds", "posture", *GESTURE_CUES}  # these need no pictures


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class VideoSettings(Section):
    frames: int = Field(default=12, ge=1, le=2000)
    rate_hz: float = Field(default=0, ge=0)
    max_side_px: int = Field(default=1280, ge=64)
    white: int = Field(default=112, ge=0, le=255)
    as_stored: bool = False
    depth: DepthUse = "never"


class CleanupSettings(Section):
    gain: float = Field(default=0, ge=0, le=10)
    sigma_px: float = Field(default=0, ge=0, le=10)


class NetworkSettings(Section):
    """Hub names or folders; for the body network, a file instead of the packaged one."""

    detector: str = "facebook/detr-resnet-50"
    appearance: str = "microsoft/xclip-base-patch32"
    body: str | None = None


class PeopleSettings(Section):
    silhouettes: Literal["network", "regions", "none"] = "network"
    points: Literal["network", "skeleton", "recorded"] = "network"
    key_interval_s: float = Field(default=3.0, gt=0)
    max_people: int = Field(default=3, ge=1, le=20)


class JointSettings(Section):
    depth: DepthUse = "if-present"


class RegionSettings(Section):
    method: Literal["quickshift", "felzenszwalb"] = "quickshift"
    side_px: int = Field(default=160, ge=32, le=640)
    kernel_px: float = Field(default=2, ge=1, le=10)
    max_distance: float = Field(default=8, ge=4, le=100)
    scale: float = Field(default=50, gt=0)
    min_pixels: int = Field(default=20, ge=10)
    size_bias: float = Field(default=0.15, ge=0, le=2)


class AppearanceSettings(Section):
    body_frames: FrameCount = 6
    hands_frames: FrameCount = 6
    scene_frames: FrameCount = 3


class TrajectorySettings(Section):
    flow: Literal["dis", "farneback"] = "dis"
    side_px: int = Field(default=128, ge=64, le=640)


class GistSettings(Section):
    grid: int = Field(default=4, ge=1, le=8)


class ReductionSettings(Section):
    method: Literal["none", "isomap", "lle"] = "none"
    neighbours: int = Field(default=20, ge=2, le=200)
    dimensions: int = Field(default=64, ge=2, le=1024)
    max_frames: int = Field(default=1500, ge=10, le=5000)
    weights: Literal["equal", "learnt"] = "learnt"


class ClassifierSettings(Section):
    method: ClassifierName = "fusion"
    names: bool = True
    freedom: float = Field(default=0.5, ge=0, le=3)
    max_stored: int = Field(default=1500, ge=10, le=3000)
    steps: int = Field(default=12, ge=4, le=128)
    epochs: int = Field(default=100, ge=1, le=10_000)
    states: int = Field(default=4, ge=1, le=32)
    slices: int = Field(default=4, ge=1, le=32)
    inner_states: int = Field(default=4, ge=1, le=32)


class Recipe(Section):
    """See docs/recipes.md for what each setting does."""

    video: VideoSettings = VideoSettings()
    cleanup: CleanupSettings = CleanupSettings()
    networks: NetworkSettings = NetworkSettings()
    people: PeopleSettings = PeopleSettings()
    joints: JointSettings = JointSettings()
    regions: RegionSettings = RegionSettings()
    cues: tuple[CueName, ...] = Field(
        default=("body", "hands", "scene", "points", "speeds"), min_length=1
    )
    appearance: AppearanceSettings = AppearanceSettings()
    trajectories: TrajectorySettings = TrajectorySettings()
    gist: GistSettings = GistSettings()
    reduction: ReductionSettings = ReductionSettings()
    classifier: ClassifierSettings = ClassifierSettings()

    @field_validator("cues", mode="before")
    @classmethod
    def _split(cls, cues: object) -> object:
        """Take `body,points` as typed on a command line, with or without brackets and quotes."""
        if isinstance(cues, str):
            return list(dict.fromkeys(name.strip(" []'\"") for name in cues.split(",")))
        return cues

    @model_validator(mode="after")
    def _check_inputs(self) -> Self:
        if self.people.silhouettes == "none":
            if self.people.points != "recorded":
                raise ValueError(
                    f"{self.people.points} points need a silhouette; set people.silhouettes to "
                    "network or regions, or people.points to recorded"
                )
            in_need = {"trajectories", "liop", *([] if self.video.depth == "always" else ["lop"])}
            for cue in sorted(in_need & set(self.cues)):
                raise ValueError(
                    f"the cue {cue} needs a silhouette; leave it out, or set people.silhouettes "
                    "to network or regions"
                )
        return self


_PUBLISHED = Recipe(
    cleanup=CleanupSettings(gain=1, sigma_px=0.5),
    people=PeopleSettings(silhouettes="regions", points="skeleton"),
)
RECIPES = {
    "default": Recipe(),
    "graph": _PUBLISHED.model_copy(
        update={
            "video": VideoSettings(frames=600, max_side_px=320, white=0, depth="if-present"),
            "cues": ("trajectories", "liop", "posture", "lop", "spm", "gist"),
            "reduction": ReductionSettings(method="isomap"),
            "classifier": ClassifierSettings(method="gcn"),
        }
    ),
    "markov": _PUBLISHED.model_copy(
        update={
            "video": VideoSettings(frames=600, rate_hz=20, max_side_px=320, white=0),
            "regions": RegionSettings(method="felzenszwalb"),
            "cues": ("liop", "posture", "gist"),
            "gist": GistSettings(grid=3),
            "reduction": ReductionSettings(method="lle", neighbours=100, dimensions=32),
            "classifier": ClassifierSettings(method="hmm"),
        }
    ),
}
