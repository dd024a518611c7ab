"""Fitting the quality meter to the built-in descriptor."""

from pathlib import Path

import numpy as np
from scipy.linalg import block_diag
from sklearn.neural_network import MLPClassifier

from benchmarks.support.datasets import fairface_labels
from facegraph._support.arrays import Floats
from facegraph.faces.choice import central_face
from facegraph.faces.face import Face
from facegraph.faces.quality import METER_FILE, QualityMeter, load_meter, summary_of
from facegraph.fitting.fused import fit_lengths
from facegraph.fitting.samples import CLEAN
from facegraph.models.network import built_in_network
from training.material import RUINS, Material

WEIGHTS = Path(__file__).parent / "weights/descriptor.npz"
_YOUTH = {"0-2": 1.0, "3-9": 0.7, "10-19": 0.25}  # by FairFace's ranges
_YEARS, _YOUTH_BY_YEARS = (2, 6, 14, 20), (1.0, 0.7, 0.25, 0.0)
_BLURRED = ("blur", "pixelated")
_SOUND_SHARE = 0.985  # of ordinary photos, which the meter must think more likely sound than ruined


def fit_quality(data: Path, material: Material) -> None:
    """The flaws' labels are what was drawn. Youth comes from age labels, and everyone without one is adult."""
    network, rng = built_in_network(), np.random.default_rng(0)
    examples = _examples(data, material)
    features = np.array([summary_of(face.seen_by(network)) for face, _, _ in examples])
    # Youth is a matter of degree: a label drawn with that chance teaches the model to give the degree.
    labels = [
        (name == "mask", name == "sunglasses", name in _BLURRED, rng.random() < youth) for _, name, youth in examples
    ]
    mean, spread = features.mean(0), features.std(0) + 0.1 * features.std(0).mean()
    model = MLPClassifier((24,), alpha=1.0, max_iter=25, random_state=0)
    model.fit((features - mean) / spread, np.array(labels))
    (hidden, output), (hidden_bias, output_bias) = model.coefs_, model.intercepts_
    hidden = hidden / spread[:, None]

    seen = {name: [face.seen_by(network) for face in faces.values] for name, faces in material.people.items()}
    ruin = _ruin_weights(features.shape[1], len(seen[CLEAN][0].embedding))
    ruin_bias = -np.quantile([summary_of(each) @ ruin for each in seen[CLEAN]], _SOUND_SHARE)
    parts = (
        np.c_[hidden, ruin, -ruin],  # two opposite units pass a value on unchanged
        np.r_[hidden_bias - mean @ hidden, 0, 0],
        block_diag(output, [[1], [-1]]),
        np.r_[output_bias, ruin_bias],
        fit_lengths({name: np.array([each.embedding for each in own]) for name, own in seen.items()}),
    )
    QualityMeter(*(np.array(part, np.float32) for part in parts)).save()
    METER_FILE.chmod(0o644)
    load_meter.cache_clear()


def _examples(data: Path, material: Material) -> list[tuple[Face, str, float]]:
    """Each face with its condition and youth. UTKFace's children keep the meter from learning FairFace's look."""
    count = len(material.bank[CLEAN].values)
    youth = {str(file): _YOUTH.get(age, 0) for file, age, _ in fairface_labels(data / "fairface", "train")}
    teenagers = [file for file, degree in youth.items() if degree == _YOUTH["10-19"]][: count // 8]
    aged = sorted((data / "utkface").glob("*.chip.jpg"))
    aged = list(map(str, aged[:: max(2 * len(aged) // count, 1)]))
    youth |= {file: np.interp(int(Path(file).name.split("_")[0]), _YEARS, _YOUTH_BY_YEARS) for file in aged}
    examples = [(face, CLEAN, youth[face.file]) for face in map(central_face, teenagers + aged) if face]
    for views in (material.people, material.profiles, material.bank, *material.groups.values()):
        files = dict(zip(views[CLEAN].photo, (face.file for face in views[CLEAN].values), strict=True))
        for name, faces in ((name, faces) for name, faces in views.items() if name not in RUINS):
            degrees = [youth.get(files.get(photo, ""), 0) for photo in faces.photo]
            examples += zip(faces.values, [name] * len(degrees), degrees, strict=True)
    return examples


def _ruin_weights(features: int, embedding: int) -> Floats:
    """What the descriptor learned beside its task. It reads the whole map's mean, which precedes the embedding."""
    with np.load(WEIGHTS) as stored:
        learned = stored["ruin.weight"][0].astype(np.float32)
    return np.pad(learned, (features - embedding - len(learned), embedding))
