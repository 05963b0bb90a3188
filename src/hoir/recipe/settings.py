"""A recipe: a typed, frozen choice of the part for each stage."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, field_validator

CueName = Literal["body", "hands", "scene", "points"]
FrameCount = Annotated[int, Field(ge=1, le=64)]


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class VideoSettings(Section):
    frames: FrameCount = 12
    max_side_px: int = Field(default=1280, ge=64)


class NetworkSettings(Section):
    """Hub names or folders; for the body network, a file instead of the packaged one."""

    detector: str = "facebook/detr-resnet-50"
    appearance: str = "microsoft/xclip-base-patch32"
    body: str | None = None


class PeopleSettings(Section):
    key_interval_s: float = Field(default=3.0, gt=0)
    max_people: int = Field(default=3, ge=1, le=20)


class AppearanceSettings(Section):
    body_frames: FrameCount = 6
    hands_frames: FrameCount = 6
    scene_frames: FrameCount = 4


class ClassifierSettings(Section):
    freedom: float = Field(default=0.5, ge=0, le=3)
    max_stored: int = Field(default=1500, ge=10, le=3000)


class Recipe(Section):
    """See docs/recipes.md for what each setting does."""

    video: VideoSettings = VideoSettings()
    networks: NetworkSettings = NetworkSettings()
    people: PeopleSettings = PeopleSettings()
    cues: tuple[CueName, ...] = Field(default=("body", "hands", "scene", "points"), min_length=1)
    appearance: AppearanceSettings = AppearanceSettings()
    classifier: ClassifierSettings = ClassifierSettings()

    @field_validator("cues", mode="before")
    @classmethod
    def _split(cls, cues: object) -> object:
        """Take `body,points` as typed on a command line, with or without brackets and quotes."""
        if isinstance(cues, str):
            return list(dict.fromkeys(name.strip(" []'\"") for name in cues.split(",")))
        return cues


RECIPES = {"default": Recipe()}
