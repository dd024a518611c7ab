"""Protocols that ask who a face is."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from facegraph.cli.options import AsJson, Force, MethodName
from facegraph.cli.output import progress, say, say_json
from facegraph.errors import InvalidInputError

if TYPE_CHECKING:
    from facegraph.evaluation.identification import Matcher, Split

commands = typer.Typer()


class SearchName(StrEnum):
    FIELD = "field"
    GUIDED = "guided"
    UNIFORM = "uniform"


WholeImages = Annotated[
    SearchName | None,
    typer.Option("--whole-images", help="Match whole images as the 2019 paper does, with this clique search."),
]
KeepBackground = Annotated[
    bool, typer.Option("--keep-background", help="With --whole-images: do not whiten references.")
]
Attempts = Annotated[int, typer.Option(metavar="N", min=1, help="Random searches: failed proposals that end a clique.")]
Cliques = Annotated[int, typer.Option(metavar="P", min=1, help="Random searches: cliques grown for each pair.")]
Seed = Annotated[int, typer.Option(metavar="N", min=0, help="Fixes every random draw.")]
Plot = Annotated[Path | None, typer.Option(metavar="FILE", help="Draw the CMC curve (.png, .svg or .pdf).")]


@commands.command()
def yale(
    data: Annotated[Path, typer.Argument(metavar="DATA", help="The folder with subject01.normal and the rest.")],
    method: MethodName = "cliques",
    whole_images: WholeImages = None,
    keep_background: KeepBackground = False,
    attempts: Attempts = 20,
    cliques: Cliques = 20,
    seed: Seed = 0,
    plot: Plot = None,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Yale Face Database A: rank-1 recognition from each person's `normal` photo."""
    from facegraph.evaluation.yale import yale_split

    _report(
        yale_split(data), _matcher(method, whole_images, keep_background, attempts, cliques, seed), plot, force, as_json
    )


@commands.command("one-shot")
def one_shot(
    data: Annotated[Path, typer.Argument(metavar="DATA", help="A folder with a folder of photos for each person.")],
    people: Annotated[int, typer.Option(metavar="N", help="How many people to draw.")] = 100,
    method: MethodName = "cliques",
    whole_images: WholeImages = None,
    keep_background: KeepBackground = False,
    attempts: Attempts = 20,
    cliques: Cliques = 20,
    seed: Seed = 0,
    plot: Plot = None,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """The 2019 paper's experiment: 100 people at random, with one reference and one candidate each."""
    from facegraph.evaluation.identification import sample_people
    from facegraph.images.folders import people_in

    split = sample_people(people_in(data), people, seed)
    _report(split, _matcher(method, whole_images, keep_background, attempts, cliques, seed), plot, force, as_json)


def _matcher(
    method: str, search: SearchName | None, keep_background: bool, attempts: int, cliques: int, seed: int
) -> Matcher:
    from facegraph.evaluation.identification import FaceMatcher, WholeImageMatcher
    from facegraph.graphs.clique_random import RandomSearch
    from facegraph.methods import get_method
    from facegraph.methods.whole_image import FieldSearch

    if search is None:
        return FaceMatcher(get_method(method))
    if method.lower() != "cliques":
        raise InvalidInputError(
            f"--whole-images matches by cliques, not by {method}. Leave one of the two options out."
        )
    name = f"cliques on whole images, {search} search"
    if search is SearchName.FIELD:
        return WholeImageMatcher(FieldSearch(), not keep_background, name)
    random = RandomSearch("guided" if search is SearchName.GUIDED else "uniform", attempts, cliques, seed=seed)
    return WholeImageMatcher(random, not keep_background, name)


def _report(split: Split, matcher: Matcher, plot: Path | None, force: bool, as_json: bool) -> None:
    from facegraph._support.plots import check_plot_path
    from facegraph.evaluation.identification import identify_with

    if plot is not None:
        check_plot_path(plot, force)
    result = identify_with(split, matcher, progress)
    if as_json:
        say_json(result.to_dict())
    else:
        say(*str(result).splitlines())
    if plot is not None:
        result.save_plot(plot, force=force)
