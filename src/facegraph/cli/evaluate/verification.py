"""Protocols that ask whether two faces are one person."""

from pathlib import Path
from typing import Annotated

import typer

from facegraph.cli.evaluate.study import Study, with_study
from facegraph.cli.options import Encoding
from facegraph.cli.output import notice, progress
from facegraph.errors import InvalidInputError

commands = typer.Typer()

_MANY_COMPARISONS = 3_000_000


@commands.command()
@with_study
def lfw(
    study: Study, data: Annotated[Path, typer.Argument(metavar="DATA", help="LFW's folder of people, with pairs.txt.")]
) -> None:
    """Labeled Faces in the Wild: accuracy over its ten folds.

    Sweeps use the development pairs. Without --bank, experiments take fairface/train from beside DATA.
    """
    from facegraph.evaluation.banks import bank_photos
    from facegraph.evaluation.lfw import development_pairs, read_lfw_pairs
    from facegraph.evaluation.pairs import photos_of
    from facegraph.faces.choice import central_face

    listed = development_pairs(data) if study.sweep else read_lfw_pairs(data)
    fairface = data.absolute().parent / "fairface" / "train"
    study.show(study.run(listed, central_face, True, lambda: bank_photos(fairface, photos_of(listed)), "lfw"))


@commands.command()
@with_study
def multipie(
    study: Study,
    data: Annotated[Path, typer.Argument(metavar="DATA", help="A folder with Multi-PIE's files anywhere under it.")],
    camera: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Only this view, such as 05_1. Repeatable.")
    ] = None,
) -> None:
    """Multi-PIE with the 2013 paper's split.

    Subjects 1 to 100 are the bank, 101 to 300 are tested, and 301 to 346 serve the sweeps.
    """
    from facegraph.evaluation.multipie import MultiPie
    from facegraph.faces.choice import central_face

    found = MultiPie.read(data, camera or ())
    listed = found.development_pairs() if study.sweep else found.test_pairs()
    study.show(study.run(listed, central_face, False, found.bank_photos, "multipie"))


@commands.command()
@with_study
def folder(
    study: Study,
    data: Annotated[Path, typer.Argument(metavar="DATA", help="A folder with one folder of photos for each person.")],
    references: Annotated[
        int | None,
        typer.Option(
            metavar="N",
            help="Rank 1 as in the 2019 paper: N people at random, each with one reference and one probe. "
            "Default: everyone's first photo is the reference, and all others are probes.",
        ),
    ] = None,
) -> None:
    """Any folder of people: verification accuracy, and for a method also rank 1."""
    from facegraph.evaluation.identification import FaceMatcher, identify_with, sample_people, split_people
    from facegraph.evaluation.pairs import main_face, pairs_among
    from facegraph.images.folders import people_in
    from facegraph.methods import DEFAULT_METHOD, get_method

    people = people_in(data)
    listed = pairs_among(people)
    if study.is_experiment:
        if references is not None:
            raise InvalidInputError("--references has no effect in the 2013 paper's experiments. Leave it out.")
        study.show(study.run(listed, main_face, False))
        return
    split = split_people(people) if references is None else sample_people(people, references)
    if (comparisons := len(split.references) * sum(map(len, split.probes.values()))) > _MANY_COMPARISONS:
        notice(f"Rank 1 takes {comparisons:,} comparisons here. With --references 100 it is measured on a sample.")
    matcher = FaceMatcher(get_method(study.method or DEFAULT_METHOD), main_face)
    study.show(study.run(listed, main_face, False), identify_with(split, matcher, progress))


@commands.command()
@with_study
def pairs(
    study: Study,
    data: Annotated[
        Path,
        typer.Argument(metavar="DATA", help="A CSV with the columns a, b, same and perhaps fold; or LFW's format."),
    ],
    root: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Where the listed paths start. Default: the list's folder.")
    ] = None,
    encoding: Encoding = None,
) -> None:
    """Any list of pairs: verification accuracy."""
    from facegraph.evaluation.pair_lists import read_pairs
    from facegraph.evaluation.pairs import main_face
    from facegraph.faces.choice import central_face

    listed, is_lfw = read_pairs(data, root, encoding)
    # The methods ship fitted on some of LFW's people, so on its lists they must be fitted again.
    study.show(study.run(listed, central_face if is_lfw else main_face, is_lfw))
