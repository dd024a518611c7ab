"""Say who is in front of the webcam, until Ctrl-C: python examples/webcam.py people.db

It needs OpenCV for the camera: pip install opencv-python. Enrol people first, with `facegraph enroll`.
A photo held up to the camera is named too, so this is no way to unlock anything.
"""

import sys
from collections.abc import Iterator
from contextlib import suppress

import cv2

import facegraph


def changes(gallery: facegraph.Gallery, camera: cv2.VideoCapture) -> Iterator[list[str]]:
    """The names in view, whenever they change."""
    before = None
    while (frame := camera.read()[1]) is not None:
        faces = gallery.identify(frame[..., ::-1])  # OpenCV's frames are BGR
        names = sorted(face.name or "someone unknown" for face in faces)
        if names != before:
            yield (before := names)


if __name__ == "__main__":
    camera = cv2.VideoCapture(0)
    if len(sys.argv) != 2 or not camera.isOpened():
        sys.exit("Give a gallery as the one argument, and check that a camera is connected and allowed.")
    with facegraph.Gallery(sys.argv[1]) as gallery, suppress(KeyboardInterrupt):
        for names in changes(gallery, camera):
            print(", ".join(names) or "nobody")
    camera.release()
