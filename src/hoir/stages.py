"""Each stage of the two published methods, to use alone. docs/methods.md shows how."""

from hoir.cues.dense_sift import dense_sift
from hoir.cues.gist import gist
from hoir.cues.liop import liop
from hoir.cues.lop import local_occupancy
from hoir.cues.posture import kinematic_posture
from hoir.cues.trajectories import dense_trajectories, trajectory_shapes
from hoir.imaging.cleanup import gaussian_filter, sigmoid_stretch
from hoir.imaging.felzenszwalb import felzenszwalb
from hoir.imaging.merging import merge_regions
from hoir.imaging.quickshift import quickshift
from hoir.imaging.sift import sift
from hoir.imaging.skeleton import Skeleton, ift_skeleton
from hoir.imaging.surf import surf
from hoir.learn.embedding import Isomap, LocallyLinearEmbedding
from hoir.learn.hmm import EmbeddedHMM, HMMClassifier
from hoir.learn.neural import CNNClassifier, FCNClassifier, GCNClassifier
from hoir.learn.spm import SpatialPyramid
from hoir.people.body_points import body_points
from hoir.people.regions import person_and_object
from hoir.people.track import POINTS

__all__ = [
    "POINTS", "CNNClassifier", "EmbeddedHMM", "FCNClassifier", "GCNClassifier", "HMMClassifier",
    "Isomap", "LocallyLinearEmbedding", "Skeleton", "SpatialPyramid", "body_points", "dense_sift",
    "dense_trajectories", "felzenszwalb", "gaussian_filter", "gist", "ift_skeleton",
    "kinematic_posture", "liop", "local_occupancy", "merge_regions", "person_and_object",
    "quickshift", "sift", "sigmoid_stretch", "surf", "trajectory_shapes",
]  # fmt: skip
