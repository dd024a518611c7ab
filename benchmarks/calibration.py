"""How well rates that were fitted to 100 people hold for others.

Each draw calibrates on 100 people of LFW's fitting half, three photos each, and is checked on the reporting half.
With --as-unknown, each draw also fits the bank and constants, as `calibrate` does for a new network.
"""

from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.support.datasets import lfw_halves
from facegraph.calibration.checks import STATED_RATES, check_rate_on, stated_rates
from facegraph.calibration.model import DEFAULT_FMR, Calibration, one_in
from facegraph.fitting.fused import record_of, with_templates
from facegraph.fitting.own_photos.network import fit_network
from facegraph.fitting.own_photos.people import ENOUGH_PEOPLE, only
from facegraph.fitting.own_photos.rates import fit_rates
from facegraph.fitting.samples import CLEAN, describe_people, score_pairs, stranger_pairs, true_pairs
from facegraph.methods.fused import Fused, load_fused
from facegraph.models.network import active_network

DRAWS = 4
CHECKED_PAIRS = 40_000


def main(data: Path, as_unknown: bool = False) -> None:
    network = active_network()
    fitting, reporting = (half.values() for half in lfw_halves(data / "lfw"))
    describe = partial(describe_people, describe=partial(record_of, network))
    pool = describe([own[:3] for own in fitting if len(own) >= 3], degraded_share=as_unknown)
    unseen = describe([own[:2] for own in reporting if len(own) >= 2], degraded_share=0)
    everyone = np.unique(pool[CLEAN].person)

    def figures(method: Fused, calibration: Calibration) -> list[float]:
        faces = with_templates(method, unseen)[CLEAN]
        strangers = stated_rates(calibration, score_pairs(method, stranger_pairs(faces, faces, CHECKED_PAIRS)))
        same = score_pairs(method, true_pairs(faces, faces))
        accepted = stated_rates(calibration, same) <= DEFAULT_FMR
        wrong = calibration.is_different(*same) & ~accepted
        return [
            *(check_rate_on(strangers, rate).observed / rate for rate in STATED_RATES),
            accepted.mean(),
            wrong.mean(),
        ]

    rows = []
    for draw in range(DRAWS):
        records = only(pool, np.random.default_rng(draw).choice(everyone, ENOUGH_PEOPLE, replace=False))
        if not as_unknown:
            method = load_fused()
            rows.append(figures(method, fit_rates(method, with_templates(method, records), [], method.calibration)))
        else:
            method, left_out, views = fit_network(network, records)
            rows.append(figures(method, fit_rates(left_out, views, [], None)))
    labels = [f"observed / stated at {one_in(rate)}" for rate in STATED_RATES]
    labels += ['true pairs "same"', 'true pairs "different"']
    print(f"{DRAWS} draws of {ENOUGH_PEOPLE} from {len(everyone)} people: median (lowest to highest)")
    for label, column in zip(labels, np.array(rows).T, strict=True):
        print(f"{label}: {np.median(column):.3f} ({column.min():.3f} to {column.max():.3f})")
    if not as_unknown:
        print("the shipped rates, in the same order:", np.round(figures(method, method.calibration), 3))
