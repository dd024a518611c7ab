"""Fit the quality meter, and the numbers and rates of each method, to the networks in the package.

usage: python -m training.fit DATA MOBILEFACE.espdl [PART...]

The parts are quality, built-in, mobileface, patches and cliques. By default all are fitted, in that order.
"""

import os
import sys
import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

import facegraph
from facegraph.calibration.model import Calibration
from facegraph.fitting.fused import fit_fused, record_of, with_templates
from facegraph.fitting.samples import CLEAN, FaceSet
from facegraph.methods import cliques, patches
from facegraph.methods.fused import NUMBERS_FILE, Fused
from facegraph.methods.protocol import rough_score
from facegraph.methods.sets import pool
from facegraph.models.manifest import RATES_FILE
from facegraph.models.network import Network, built_in_network, network_of
from training.material import Material, calibrate_method, gather
from training.patches import fit_and_calibrate
from training.quality import fit_quality

PARTS = ("quality", "built-in", "mobileface", "patches", "cliques")
_PAIRS_A_GROUP = {"fused": 50_000, "patches": 12_000, "cliques": 6000}


def fit_network(network: Network, material: Material) -> None:
    records = material.described(partial(record_of, network))
    method = fit_fused(
        network, records.bank[CLEAN].values, records.people, list(records.groups.values()), records.families[CLEAN]
    )
    templates = records.changed(partial(with_templates, method))
    rates = calibrate_method(method, templates, _PAIRS_A_GROUP[method.name])
    folder = network.model.fitted_folder
    method.numbers.save(replace(network.model, folder=folder))
    (folder / NUMBERS_FILE).chmod(0o644)
    rise = pooling_rise(method, rates, [templates.people[CLEAN], templates.profiles[CLEAN]])
    (folder / RATES_FILE).write_bytes(replace(rates, pooling_rise=rise).to_json())
    print(f"{network.model.name}: {method.constants}, lengths {method.numbers.lengths}, pooling {rise:.3f}")


def pooling_rise(method: Fused, rates: Calibration, sets: list[FaceSet]) -> float:
    """How much higher the rarest strangers score against a person's pooled photos than against one of them."""
    positions = np.concatenate([[method.position(template) for template in faces.values] for faces in sets])
    qualities = np.concatenate([faces.quality for faces in sets])
    person = np.concatenate([faces.person + 100_000 * number for number, faces in enumerate(sets)])
    many = [who for who in np.unique(person) if (person == who).sum() >= 3]
    plain, unit = (
        np.array(
            [
                pool(positions[person == who], qualities[person == who], replace(rates, pooling_rise=rise)).position
                for who in many
            ]
        )
        for rise in (0.0, 1.0)
    )
    own = np.isin(person, many)
    single = rough_score(positions[own], positions)[person[own, None] != person]
    pooled = rough_score(plain, positions)[np.array(many)[:, None] != person]
    return max(
        float(np.quantile(pooled, 0.9995) - np.quantile(single, 0.9995)) / float((unit - plain)[:, -1].mean()), 0.0
    )


def fit(data: Path, mobileface: Path, material: Material, parts: list[str]) -> None:
    if "quality" in parts:
        fit_quality(data, material)
    if "built-in" in parts:
        fit_network(built_in_network(), material)
    if "mobileface" in parts:
        with tempfile.TemporaryDirectory() as home:
            os.environ["FACEGRAPH_HOME"] = home
            fit_network(network_of(facegraph.add_model(mobileface)), material)
    if "patches" in parts:
        patches.CALIBRATION_FILE.write_bytes(fit_and_calibrate(material, _PAIRS_A_GROUP["patches"]).to_json())
    if "cliques" in parts:
        method = cliques.load_cliques()
        rates = calibrate_method(method, material.without_bank().described(method.describe), _PAIRS_A_GROUP["cliques"])
        cliques.CALIBRATION_FILE.write_bytes(rates.to_json())


if __name__ == "__main__":
    if len(sys.argv) < 3 or not set(sys.argv[3:]) <= set(PARTS):
        sys.exit(__doc__)
    fit(Path(sys.argv[1]), Path(sys.argv[2]), gather(Path(sys.argv[1])), sys.argv[3:] or list(PARTS))
