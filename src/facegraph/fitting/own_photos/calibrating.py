"""`calibrate`: from a folder of people to rates that hold for such photos."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from facegraph._support.arrays import Array, Ints
from facegraph._support.files import PathLike, write_private
from facegraph._support.progress import Progress, silent
from facegraph.calibration.checks import stated_rates
from facegraph.calibration.model import DEFAULT_FMR, Calibration, one_in
from facegraph.errors import InvalidInputError, ModelError
from facegraph.fitting.fused import record_of, with_templates
from facegraph.fitting.own_photos.network import fit_network
from facegraph.fitting.own_photos.people import People, only, read_people, supported_rate
from facegraph.fitting.own_photos.rates import MOST_PAIRS, fit_rates, is_measurable, strangers_among
from facegraph.fitting.own_photos.report import CalibrationReport, HeldOut
from facegraph.fitting.rates import ERRORS_NEEDED
from facegraph.fitting.samples import CLEAN, FaceSet, Views, score_pairs, stranger_pairs, true_pairs
from facegraph.methods import DEFAULT_METHOD, get_method
from facegraph.methods.calibrations import calibration_for
from facegraph.methods.fused import load_fused
from facegraph.methods.protocol import Method, quality_of
from facegraph.models.manifest import BUILT_IN_NAME, RATES_FILE
from facegraph.models.network import network_of
from facegraph.models.registry import Model, active_model, get_model

_MOST_CHECKED_PAIRS = 60_000
_LOW_ACCEPTANCE = 0.5


class _Half(NamedTuple):
    """People's templates under a method and rates that were fitted without them."""

    method: Method
    views: Views
    rates: dict[str, Calibration]


def calibrate(
    folder: PathLike,
    *,
    method: str | Method = DEFAULT_METHOD,
    groups: PathLike | Mapping[str, str] | None = None,
    model: str | None = None,
    refit: bool = False,
    progress: Progress = silent,
) -> CalibrationReport:
    """Fit the false match rates to your own photos, and check them on people held out.

    Args:
        folder: Holds one folder of photos for each person: at least 30 people, and better 100.
        method: The method whose scores are measured.
        groups: A CSV file with the columns person and group, or a mapping. The rates then hold within each group.
        model: A descriptor other than the one in use. One that has no bank yet gets its bank, constants and rates
            from these people, and keeps them. Otherwise nothing is written.
        refit: Replace an added descriptor's bank, constants and rates.
        progress: Wraps each long loop, to show how far it is.

    Returns:
        The report, whose `calibration` is what `compare` and `Gallery` take.

    Raises:
        InvalidInputError: The folder has too few people or photos, or the groups cannot be read.
    """
    descriptor = _descriptor(method, model, refit)
    if descriptor is not None and (refit or _needs_bank(descriptor)):
        return _calibrate_network(folder, groups, descriptor, progress)
    scorer = get_method(method) if descriptor is None else load_fused(network_of(descriptor))
    previous = calibration_for(scorer)
    people = read_people(folder, groups, scorer.describe, False, progress, partial(quality_of, method=scorer))

    halves = []
    for fitted, tested in progress(_splits(people), "Checking on people held out", 2):
        rates = fit_rates(scorer, only(people.views, fitted), people.groups.values(), previous)
        halves.append(_Half(scorer, only(people.views, tested), {"old": previous, "new": rates}))
    return _report(people, scorer, people.views, previous, halves)


def _descriptor(method: str | Method, name: str | None, refit: bool) -> Model | None:
    if not (isinstance(method, str) and method.lower() == DEFAULT_METHOD):
        if name is not None or refit:
            raise InvalidInputError("Only the fused method uses a network. Leave out --model and --refit, or --method.")
        return None
    model = active_model("descriptor") if name is None else get_model(name)
    if refit and model.name == BUILT_IN_NAME:
        raise InvalidInputError("The built-in network keeps its bank. Leave out --refit to fit only the rates.")
    return model


def _needs_bank(model: Model) -> bool:
    """Whether an added descriptor's numbers are missing, damaged or out of step with each other."""
    network = network_of(model)
    try:
        calibration_for(load_fused(network))
    except ModelError:
        return model.name != BUILT_IN_NAME
    return False


def _calibrate_network(
    folder: PathLike, groups: PathLike | Mapping[str, str] | None, model: Model, progress: Progress
) -> CalibrationReport:
    network = network_of(model)
    people = read_people(folder, groups, partial(record_of, network), True, progress)
    halves = []
    for fitted, tested in progress(_splits(people), "Checking on people held out", 2):
        method, left_out, views = fit_network(network, only(people.views, fitted))
        unseen = with_templates(method, only({CLEAN: people.views[CLEAN]}, tested))
        halves.append(_Half(method, unseen, {"new": fit_rates(left_out, views, people.groups.values(), None)}))
    method, left_out, views = fit_network(network, people.views)
    report = _report(people, left_out, views, None, halves)
    method.numbers.save(model)
    write_private(model.folder / RATES_FILE, report.calibration.to_json())
    return replace(report, fitted_model=model.name)


def _splits(people: People) -> list[tuple[Ints, Ints]]:
    """Two halves, each way round, that share out evenly each group and the people with several photos."""
    counts = np.bincount(people.views[CLEAN].person, minlength=len(people.names))
    group = np.zeros(len(people.names), int)
    for number, members in enumerate(people.groups.values(), 1):
        group[members] = number
    order = people.found[np.lexsort((group[people.found], counts[people.found] > 1))]
    return [(order[::2], order[1::2]), (order[1::2], order[::2])]


def _report(
    people: People, method: Method, views: Views, previous: Calibration | None, halves: Sequence[_Half]
) -> CalibrationReport:
    clean, count = views[CLEAN], len(people.found)
    fitted_on = f"{len(clean.values):,} photos of {count:,} people"
    calibration = fit_rates(method, views, people.groups.values(), previous, fitted_on)
    large = {name: members for name, members in people.groups.items() if is_measurable(views, members)}
    held_out = _held_out(halves, people.found)
    groups = {name: _held_out(halves, members) for name, members in large.items()}

    notices = [*people.notices, *_twins(method, clean, people.names)]
    if small := [name for name in people.groups if name not in large]:
        notices.append(f"Too small for rates of their own (15 people with three photos each): {', '.join(small[:10])}.")
    if (check := held_out.check("new")).conclusive and not check.holds:
        notices.append(f"On people held out, {one_in(check.stated)} proved to be {one_in(check.observed)}. Add people.")
    if (accepted := held_out.accepted("new")) is not None and accepted < _LOW_ACCEPTANCE:
        remedy = "Check the folders" + (" and the model's preset." if previous is None else ".")
        notices.append(f'Only {accepted:.0%} of true pairs are "same" at {one_in(DEFAULT_FMR)}. {remedy}')
    supported = max(supported_rate(count), ERRORS_NEEDED / MOST_PAIRS)
    return CalibrationReport(
        calibration, len(clean.values), supported, held_out, groups, None, tuple(notices), tuple(people.unreadable)
    )


def _held_out(halves: Sequence[_Half], members: Ints) -> HeldOut:
    strangers: dict[str, Array] = {which: np.empty(0) for which in halves[0].rates}
    same = dict(strangers)
    for method, views, rates in halves:
        faces = only(views, members)[CLEAN]
        for stated, pairs in (
            (strangers, stranger_pairs(faces, faces, _MOST_CHECKED_PAIRS)),
            (same, true_pairs(faces, faces)),
        ):
            scored = score_pairs(method, pairs)
            for which, calibration in rates.items():
                stated[which] = np.r_[stated[which], stated_rates(calibration, scored)]
    return HeldOut(len(members), strangers, same)


def _twins(method: Method, faces: FaceSet, names: Sequence[str]) -> list[str]:
    """One person under two names makes every threshold needlessly strict, so name the suspects."""
    typical = np.median(score_pairs(method, true_pairs(faces, faces)).scores)
    pairs = strangers_among(faces, faces, _MOST_CHECKED_PAIRS)
    alike = score_pairs(method, pairs).scores > typical
    if alike.mean() > 0.01:  # then it is the scores that are weak
        return []
    suspects = Counter(zip(faces.person[pairs.a[alike]].tolist(), faces.person[pairs.b[alike]].tolist(), strict=True))
    return [
        f"{names[one]} and {names[other]} score like one person. If they are, merge their folders and calibrate again."
        for (one, other), _ in suspects.most_common(3)
    ]
