"""Identification through a Gallery at its defaults, on LFW's reporting half and FairFace's validation crops.

PYTHON is an interpreter that has face_recognition. Each photo's central face is used; none found counts as a miss.
`--quick` measures only the naming among 2,000 people and rank-1.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from benchmarks.peer_verdicts import central_encodings
from benchmarks.support.datasets import fairface_groups, lfw_halves
from facegraph._workers.threads import map_ordered
from facegraph.faces.choice import central_face
from facegraph.faces.face import Face
from facegraph.gallery import DEFAULT_RISK, Gallery
from facegraph.methods import search_method
from facegraph.methods.protocol import quality_of, template_of

PHOTOS_A_PERSON = 3  # one to enrol, and up to two probes
_SIZES = ((10, 100, 40), (250, 6, 700), (2000, 3, 700))  # people, galleries drawn, and strangers for each
type Faces = dict[str, list[Face | None]]


def read_faces(people: Mapping[str, list[Path]]) -> Faces:
    faces = map_ordered(central_face, [photo for photos in people.values() for photo in photos])
    return {name: [next(faces) for _ in photos] for name, photos in people.items()}


def gallery_of(faces: Faces, names: list[str]) -> Gallery:
    gallery = Gallery(None)
    for name in names:
        if (first := faces[name][0]) is not None:
            gallery.enroll(name, first)
    return gallery


def name_for(gallery: Gallery, face: Face | None) -> str | None:
    return None if face is None else gallery.identify(face)[0].name


def share(outcomes: list[bool]) -> str:
    return f"{np.mean(outcomes):.2%} ({sum(outcomes):,} of {len(outcomes):,})"


def rank_one(faces: Faces, people: Mapping[str, list[Path]], peer: str | None) -> None:
    names = np.random.default_rng(0).permutation([name for name in faces if len(faces[name]) > 1])[:500].tolist()
    with gallery_of(faces, names) as gallery:
        right = [
            probe is not None and gallery.identify(probe)[0].candidates[0].name == name
            for name in names
            for probe in faces[name][1:]
        ]
    print(f"Rank-1 among {len(names)} people: facegraph {share(right)}", flush=True)
    if peer is not None:
        print(f"Rank-1 among {len(names)} people: face_recognition", share(peer_rank_one(peer, people, names)))


def peer_rank_one(python: str, people: Mapping[str, list[Path]], names: list[str]) -> list[bool]:
    central = central_encodings(Path(python), [photo for name in names for photo in people[name]], 125)
    enrolled = [name for name in names if people[name][0] in central]
    known = np.array([central[people[name][0]] for name in enrolled])
    return [
        probe in central and enrolled[np.linalg.norm(known - central[probe], axis=1).argmin()] == name
        for name in names
        for probe in people[name][1:]
    ]


def open_set(faces: Faces, sizes: Sequence[tuple[int, int, int]]) -> None:
    """Random galleries of one photo a person. Everyone else is a stranger."""
    random = np.random.default_rng(1)
    print("| People | Known faces named | Known faces given another's name | Strangers given a name |")
    for size, draws, strangers_a_draw in sizes:
        right, wrong, false = [], [], []
        for _ in range(draws):
            order = random.permutation(list(faces)).tolist()
            strangers = [face for name in order[size:] for face in faces[name]][:strangers_a_draw]
            with gallery_of(faces, order[:size]) as gallery:
                for name in order[:size]:
                    given = [name_for(gallery, probe) for probe in faces[name][1:]]
                    right += [each == name for each in given]
                    wrong += [each not in (None, name) for each in given]
                false += [name_for(gallery, face) is not None for face in strangers if face is not None]
        print(f"| {size:,} | {share(right)} | {share(wrong)} | {share(false)} |", flush=True)


def against_exhaustive(faces: Faces) -> None:
    """Whether the shortlist changes the answer that the full score against every enrolled face gives."""
    method, random = search_method(), np.random.default_rng(2)
    order = [name for name in random.permutation(list(faces)).tolist() if faces[name][0] is not None]
    names, enrolled = order[:2000], [face for name in order[:2000] if (face := faces[name][0])]
    probes = [face for name in names for face in faces[name][1:2] if face][:200]
    probes += [face for name in order[2000:2100] if (face := faces[name][0])]
    same_answer, same_best = [], []
    with gallery_of(faces, names) as gallery:
        for probe in probes:
            scores = [method.score(template_of(probe, method), template_of(face, method)) for face in enrolled]
            best = int(np.argmax(scores))
            rate = method.calibration.false_match_rate(
                scores[best], quality_of(probe, method), quality_of(enrolled[best], method)
            )
            [found] = gallery.identify(probe)
            same_answer.append(found.name == (names[best] if rate <= DEFAULT_RISK / len(names) else None))
            same_best.append(found.candidates[0].name == names[best])
    print(f"As exhaustive full scoring of 2,000: answer {share(same_answer)}, best candidate {share(same_best)}")


def one_group(data: Path) -> None:
    """Gallery and strangers from one group. Each crop is a stranger once, to a gallery drawn from the others."""
    print("| Group | Strangers named among 10 | Larger gallery | Strangers named in it |")
    for group, photos in fairface_groups(data / "fairface", "val").items():
        faces = {name: own for name, own in read_faces({str(photo): [photo] for photo in photos}).items() if own[0]}
        names = np.random.default_rng(3).permutation(list(faces)).tolist()
        larger, results = min(250, len(names) * 4 // 5), []
        for size in (10, larger):
            false = []
            for fold in range(5):
                others = [name for place, name in enumerate(names) if place % 5 != fold]
                with gallery_of(faces, np.roll(others, -10 * fold)[:size].tolist()) as gallery:
                    false += [name_for(gallery, faces[name][0]) is not None for name in names[fold::5]]
            results.append(share(false))
        print(f"| {group} | {results[0]} | {larger} | {results[1]} |", flush=True)


def main(data: Path, peer: str | None = None, quick: bool = False) -> None:
    reporting = {name: photos[:PHOTOS_A_PERSON] for name, photos in lfw_halves(data / "lfw")[1].items()}
    faces = read_faces(reporting)
    open_set(faces, _SIZES[-1:] if quick else _SIZES)
    rank_one(faces, reporting, peer)
    if quick:
        return
    against_exhaustive(faces)
    one_group(data)
