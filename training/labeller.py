"""Boxes and landmarks for the training photos, made by two existing models."""

from importlib.metadata import distribution
from pathlib import Path

import cv2
import dlib
import numpy as np

from facegraph._support.arrays import Floats, Pixels
from facegraph.faces.alignment import transform, zoom_of
from facegraph.images.operations import invert_affine
from training.labels import CORNER, LANDMARKS, MIRRORED, NOBODY, SCORE, SIZE, TRUST, similarity, view

_SIDE, _FACE = 128, 72  # a close-up, and the face in it
_DLIB_POINTS = "face_recognition_models/models/shape_predictor_5_face_landmarks.dat"


class Labeller:
    """YuNet averaged over a mirror image, with the eyes refined by dlib's five-point model."""

    def __init__(self, yunet: Path) -> None:
        self._yunet = cv2.FaceDetectorYN.create(str(yunet), "", (_SIDE, _SIDE), 0.4)
        self._shape = dlib.shape_predictor(str(distribution("face_recognition_models").locate_file(_DLIB_POINTS)))

    def find(self, pixels: Pixels, side: int) -> Floats:
        """The labels of a whole photo, searched with its longer side at `side` pixels."""
        zoom = side / max(pixels.shape[:2])
        found = self._detect(cv2.resize(pixels, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA))
        faces = np.array([self.within(pixels, row[:4] / zoom) for row in found]).reshape(-1, 16)
        faces[:, SCORE] = faces[:, SCORE].clip(0.4)
        return faces

    def within(self, pixels: Pixels, box: Floats) -> Floats:
        """The label of the face at `box`. If the models see none there, it is that box with a score of zero."""
        to_close_up = similarity(
            complex(*(box[:2] + box[2:] / 2)), _SIDE / 2 * (1 + 1j), _FACE / max(box[2:].mean(), 1)
        )
        close_up = view(pixels, to_close_up, _SIDE)
        seen, mirrored = self._central(close_up), self._central(cv2.flip(close_up, 1))
        if seen is None or mirrored is None:
            return np.r_[box, np.zeros(12)]
        mirrored[0] = _SIDE - mirrored[0] - mirrored[2]
        mirrored[LANDMARKS] = (mirrored[LANDMARKS].reshape(5, 2)[MIRRORED] * (-1, 1) + (_SIDE - 1, 0)).ravel()
        face = (seen + mirrored) / 2
        face[TRUST] = np.exp(-((abs(seen - mirrored)[LANDMARKS].mean() / (0.03 * _FACE)) ** 2))
        self._refine_eyes(close_up, face)
        back = invert_affine(to_close_up)
        face[LANDMARKS] = transform(back, face[LANDMARKS].reshape(5, 2) + 0.5).ravel()
        face[CORNER], face[SIZE] = transform(back, face[CORNER]), face[SIZE] * zoom_of(back)
        return face

    def _central(self, close_up: Pixels) -> Floats | None:
        rows = self._detect(close_up)
        away = abs(rows[:, CORNER] + rows[:, SIZE] / 2 - _SIDE / 2).max(1)
        rows = rows[(away < 0.25 * _FACE) & (rows[:, SIZE].mean(1) > 0.6 * _FACE)]
        return rows[rows[:, SCORE].argmax()] if len(rows) else None

    def _detect(self, pixels: Pixels) -> Floats:
        self._yunet.setInputSize(pixels.shape[1::-1])
        found = self._yunet.detect(cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR))[1]
        return NOBODY if found is None else np.pad(found, ((0, 0), (0, 1)))

    def _refine_eyes(self, pixels: Pixels, face: Floats) -> None:
        marks, half = face[LANDMARKS].reshape(5, 2), np.sqrt(face[SIZE].prod()) / 2
        box = dlib.rectangle(*(int(edge) for edge in (*(marks.mean(0) - half), *(marks.mean(0) + half))))
        corners = np.array([(point.x, point.y) for point in self._shape(pixels, box).parts()])
        eyes = np.stack([corners[2:4].mean(0), corners[:2].mean(0)])
        if np.linalg.norm(eyes - marks[:2], axis=1).max() < 0.16 * half:
            marks[:2] = 0.75 * eyes + 0.25 * marks[:2]
        else:
            face[TRUST] *= 0.3  # the two models part mostly on profiles, where both are poor
