"""What `evaluate lfw`, `multipie`, `folder` and `pairs` share: options that choose a method or a paper's experiment."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Protocol

import typer

from facegraph.cli.options import AsJson, Force
from facegraph.cli.output import notice, progress, say, say_json
from facegraph.errors import InvalidInputError
from facegraph.methods import DEFAULT_METHOD, METHOD_NAMES

if TYPE_CHECKING:
    from facegraph.evaluation.pairs import LabelledPair
    from facegraph.faces.face import Face

_MEASURES = "l1, euclidean, chi-square, hausdorff, elastic, shortest-path, in-face, out-face or fusion"
# The measures that each setting moves.
_USED_BY = {
    "k_in": {"shortest-path", "in-face", "fusion"},
    "k_out": {"out-face", "fusion"},
    "r_nn": {"out-face", "fusion"},
    "alpha": {"fusion"},
    "z": {"in-face", "out-face", "fusion"},
    "reach": {"elastic", "shortest-path", "in-face", "out-face", "fusion"},
}
_BANK, _GRID = ("bank", "bank_size"), ("patch_size", "patch_step")


class Report(Protocol):
    def to_dict(self) -> dict[str, Any]: ...

    def save_plot(self, path: Path, *, force: bool) -> None: ...


def _option(metavar: str, text: str) -> Any:
    return typer.Option(metavar=metavar, help=text)


@dataclass(frozen=True)
class Study:
    """An option that was not given is None or False."""

    method: Annotated[
        str | None, _option("|".join(METHOD_NAMES), f"How faces are scored. Default: {DEFAULT_METHOD}.")
    ] = None
    table: Annotated[bool, typer.Option("--table", help="The 2013 paper's Table 1: 9 measures by 4 descriptors.")] = (
        False
    )
    descriptor: Annotated[
        list[str] | None, _option("NAME", "An experiment on lbp, hog, gabor, le, combined or network. Repeatable.")
    ] = None
    measure: Annotated[list[str] | None, _option("NAME", f"An experiment with {_MEASURES}. Repeatable.")] = None
    sweep: Annotated[
        list[str] | None, _option("NAME", "Figure 5: vary k-in, k-out, r-nn, alpha or all. Repeatable.")
    ] = None
    bank: Annotated[Path | None, _option("FOLDER", "Other people's faces, for the out-face network and LE.")] = None
    bank_size: Annotated[int | None, _option("N", "How many of them. Default: 3,000.")] = None
    k_in: Annotated[int | None, _option("K", "Neighbours in the in-face network. Default: 4.")] = None
    k_out: Annotated[int | None, _option("K", "Neighbours in the out-face network. Default: 40.")] = None
    r_nn: Annotated[int | None, _option("N", "Bank patches chosen at each location. Default: 30.")] = None
    alpha: Annotated[float | None, _option("A", "The in-face network's share in the fusion. Default: learned.")] = None
    z: Annotated[float | None, typer.Option("--z", metavar="Z", help="The weight of a path's step. Default: 0.01.")] = (
        None
    )
    reach: Annotated[int | None, _option("N", "Steps to a patch's neighbours. Default: 1, which gives 8.")] = None
    patch_size: Annotated[int | None, _option("PIXELS", "Default: 16.")] = None
    patch_step: Annotated[int | None, _option("PIXELS", "Default: 8.")] = None
    no_cache: Annotated[bool, typer.Option("--no-cache", help="Keep no crops or descriptors on disk.")] = False
    plot: Annotated[Path | None, _option("FILE", "Draw the ROC curves or sweeps: .png, .svg or .pdf.")] = None
    force: Force = False
    as_json: AsJson = False

    @property
    def is_experiment(self) -> bool:
        return bool(self.table or self.descriptor or self.measure or self.sweep)

    def check(self) -> None:
        """Refuse whatever would have no effect."""
        from facegraph._support.plots import check_plot_path
        from facegraph.evaluation.experiments import needs_bank

        if self.plot is not None:
            check_plot_path(self.plot, self.force)
        if not self.is_experiment:
            self._refuse([*_USED_BY, *_BANK, *_GRID], "without --table, --descriptor, --measure or --sweep")
            return
        if (self.method or "").lower() == "patches":
            notice("Running the paper's experiment as written, not the tuned method that --method patches names alone.")
        else:
            self._refuse(["method"], "in the 2013 paper's experiments")
        if not needs_bank(self._descriptors, self._measures):
            self._refuse(_BANK, "with these measures and descriptors")
        self._refuse([name for name, users in _USED_BY.items() if not users & {*self._measures}], "on these measures")
        if self._descriptors == ["network"]:
            self._refuse(_GRID, "on the network's map")
        if self.sweep:
            self._refuse(["table", "measure"], "in a sweep")
            self._refuse(self._swept if len(self._swept) == 1 else [], "while it is swept")
            if len(self._descriptors) > 1:
                raise InvalidInputError("A sweep takes one --descriptor.")

    def run(
        self,
        pairs: Sequence[LabelledPair],
        find_face: Callable[[Path], Face | None],
        refit: bool,
        default_bank: Callable[[], list[Path]] = list,
        data_set: str = "",
    ) -> Report:
        from facegraph.descriptors.grid import PatchGrid
        from facegraph.evaluation import banks, cache, experiments, patch_maps, sweeps, table, verification
        from facegraph.evaluation.pairs import photos_of

        if not self.is_experiment:
            return verification.verify(pairs, self.method or DEFAULT_METHOD, progress, find_face, refit)
        settings = experiments.Settings(**self._given(list(_USED_BY)))
        grid = PatchGrid(**{name.removeprefix("patch_"): value for name, value in self._given(_GRID).items()})
        tested, bank = photos_of(pairs), []
        if experiments.needs_bank(self._descriptors, self._measures):
            bank = default_bank() if self.bank is None else banks.bank_photos(self.bank, tested)
        stored = cache.DescriptorCache(max_bytes=0 if self.no_cache else cache.MAX_BYTES)
        maps = patch_maps.PatchMaps(bank, self.bank_size, grid, find_face, stored, progress)
        if self.sweep:
            return sweeps.run_sweeps(pairs, maps, self._swept, self._descriptors[0], settings)
        return table.run_table(pairs, maps, self._descriptors, self._measures, settings, data_set)

    def show(self, *reports: Report) -> None:
        """Where reports share a key, and for the plot, the first one counts."""
        if self.as_json:
            say_json({key: value for report in reversed(reports) for key, value in report.to_dict().items()})
        else:
            say(*"\n\n".join(map(str, reports)).splitlines())
        if self.plot is not None:
            reports[0].save_plot(self.plot, force=self.force)

    @property
    def _descriptors(self) -> list[str]:
        from facegraph.evaluation.patch_maps import PAPER_DESCRIPTORS

        return _names(self.descriptor or (PAPER_DESCRIPTORS if self.table else ["lbp"]))

    @property
    def _measures(self) -> list[str]:
        from facegraph.evaluation.experiments import MEASURES

        return _names(self.measure or (MEASURES if self.table else ["fusion"]))

    @property
    def _swept(self) -> list[str]:
        from facegraph.evaluation.sweeps import SWEEPS

        names = [name.replace("-", "_") for name in _names(self.sweep or [])]
        return [each for name in names for each in (SWEEPS if name == "all" else [name])]

    def _given(self, names: Sequence[str]) -> dict[str, Any]:
        values = {name: getattr(self, name, None) for name in names}
        return {name: value for name, value in values.items() if value is not None and value is not False}

    def _refuse(self, names: Sequence[str], where: str) -> None:
        for name in self._given(names):
            raise InvalidInputError(f"--{name.replace('_', '-')} has no effect {where}. Leave it out.")


def with_study(command: Callable[..., None]) -> Callable[..., None]:
    """Put each field of `Study` in the place of a command's first parameter, as an option of its own."""
    own = list(inspect.signature(command).parameters.values())[1:]
    shared = inspect.signature(Study).parameters.values()

    @wraps(command)
    def run(**given: Any) -> None:
        study = Study(**{field.name: given.pop(field.name) for field in fields(Study)})
        study.check()
        command(study, **given)

    run.__signature__ = inspect.Signature([*own, *shared])  # type: ignore[attr-defined]
    return run


def _names(given: Sequence[str]) -> list[str]:
    return list(dict.fromkeys(name.strip().lower() for each in given for name in each.split(",")))
