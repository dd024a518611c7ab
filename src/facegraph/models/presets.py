"""How the usual descriptors want their input, and the published files that are known by name."""

from typing import NamedTuple


class Preset(NamedTuple):
    """A network reads (pixel - mean) / std."""

    mean: float = 0.0
    std: float = 1.0
    bgr: bool = False


PRESETS = {
    "sface": Preset(),
    "arcface": Preset(mean=127.5, std=127.5),
    "facegraph": Preset(),
}
DETECTOR_PRESET = "yunet"
PRESET_NAMES = (*PRESETS, DETECTOR_PRESET)


class Published(NamedTuple):
    repository: str
    file: str
    sha256: str


PUBLISHED = {
    "sface": Published(
        "opencv/face_recognition_sface",
        "face_recognition_sface_2021dec.onnx",
        "0ba9fbfa01b5270c96627c4ef784da859931e02f04419c829e83484087c34e79",
    ),
    "yunet": Published(
        "opencv/face_detection_yunet",
        "face_detection_yunet_2023mar.onnx",
        "8f2383e4dd3cfbb4553ea8718107fc0423210dc964f9f4280604804ed2552fa4",
    ),
}
