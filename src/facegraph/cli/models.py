"""`facegraph models` and `facegraph calibrate`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from facegraph.cli.options import AsJson, Force, MethodName
from facegraph.cli.output import ERROR, notice, progress, say, say_json
from facegraph.errors import MissingExtraError
from facegraph.methods import DEFAULT_METHOD
from facegraph.models.presets import PRESET_NAMES

if TYPE_CHECKING:
    from facegraph.models.registry import Model

commands = typer.Typer()
models = typer.Typer(help="Add, list, use and remove your own networks.", no_args_is_help=True)
commands.add_typer(models, name="models")

Name = Annotated[str, typer.Argument(metavar="NAME", help="A name from `facegraph models list`.")]


@models.command()
def add(
    source: Annotated[
        str,
        typer.Argument(
            metavar="SOURCE",
            help="mobileface, sface, yunet, a file, a folder, or a Hugging Face owner/name[@revision].",
        ),
    ],
    use_it: Annotated[bool, typer.Option("--use", help="Use it from now on.")] = False,
    name: Annotated[str | None, typer.Option("--name", metavar="NAME", help="What to call it.")] = None,
    preset: Annotated[
        str | None, typer.Option(metavar="|".join(PRESET_NAMES), help="Its interface. By default the graph decides.")
    ] = None,
    file: Annotated[str | None, typer.Option("--file", metavar="FILE", help="Which of several networks.")] = None,
    sha256: Annotated[str | None, typer.Option(metavar="HASH", help="Refuse a file with any other hash.")] = None,
    mean: Annotated[float | None, typer.Option(metavar="X", help="Subtract this from pixels of 0 to 255.")] = None,
    std: Annotated[float | None, typer.Option(metavar="X", help="Then divide them by this.")] = None,
    bgr: Annotated[bool, typer.Option("--bgr", help="Feed it BGR, not RGB.")] = False,
    as_json: AsJson = False,
) -> None:
    """Add a network. `add mobileface --use` downloads a stronger one (3.5 MB) from its makers and switches to it."""
    from facegraph.models.adding import add_model
    from facegraph.models.registry import use_model

    model = add_model(source, name, preset=preset, file=file, sha256=sha256, mean=mean, std=std, bgr=bgr)
    if use_it and model.ready:  # or every comparison would fail from now on
        use_model(model.name)
    if as_json:
        say_json(model.to_dict())
    else:
        say(f"Added the {model.kind} {model.name} (preset {model.preset}, SHA-256 {model.sha256}).")
        if model.active:
            say(f"The {model.kind} is now {model.name}.")
    _next_steps(model)


@models.command("list")
def list_(as_json: AsJson = False) -> None:
    """List the networks. A star marks those in use."""
    from facegraph.models.registry import list_models

    listed = list_models()
    width = max(len(model.name) for model in listed)
    for model in listed:
        state = "ready" if model.ready else "not calibrated"
        line = f"{'*' if model.active else ' '} {model.name:<{width}}  {model.kind:<10}  {state:<14}  {model.source}"
        say_json(model.to_dict()) if as_json else say(line.rstrip())


@models.command()
def use(
    name: Name,
    kind: Annotated[
        str | None, typer.Option(metavar="descriptor|detector", help="With built-in: restore only this one.")
    ] = None,
) -> None:
    """Use a network from now on. `use built-in` goes back."""
    from facegraph.models.registry import use_model

    for model in use_model(name, kind):
        say(f"The {model.kind} is now {model.name}.")
        _next_steps(model)


@models.command()
def remove(name: Name) -> None:
    """Delete a network with its bank and rates. If it was in use, the built-in one returns."""
    from facegraph.models.registry import remove_model

    remove_model(name)
    say(f"Removed {name}.")


@commands.command()
def calibrate(
    folder: Annotated[Path, typer.Argument(metavar="FOLDER", help="One folder of photos for each person.")],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="Save the rates, for --calibration.")
    ] = None,
    groups: Annotated[
        Path | None, typer.Option(metavar="CSV", help="Columns person and group: make the rates hold in each group.")
    ] = None,
    plot: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Where to plot the check. By default beside the output.")
    ] = None,
    method: MethodName = DEFAULT_METHOD,
    model: Annotated[str | None, typer.Option(metavar="NAME", help="A descriptor other than the one in use.")] = None,
    refit: Annotated[bool, typer.Option("--refit", help="Replace an added descriptor's bank and rates.")] = False,
    force: Force = False,
    as_json: AsJson = False,
) -> None:
    """Fit the false match rates to your own photos, and check them on people held out.

    100 people are enough for the default rate. A newly added descriptor also gets its bank
    from them, and gives verdicts from then on.
    """
    from facegraph._support.plots import check_plot_path
    from facegraph.calibration.model import check_calibration_output
    from facegraph.fitting.own_photos import calibrating
    from facegraph.models.registry import get_model

    if output is not None:
        check_calibration_output(output, force)
    if plot is not None:
        check_plot_path(plot)
    report = calibrating.calibrate(folder, method=method, groups=groups, model=model, refit=refit, progress=progress)
    notice(*(f"error: {message}" for message in report.unreadable), *report.notices)
    if output is not None:
        report.save(output, force=force)
        notice(f"Saved the rates. Use them with --calibration {output}")
    elif report.fitted_model is None:
        notice("The rates were not saved. To keep them, add --output mine.json")
    say_json(report.to_dict()) if as_json else say(*report.lines())
    if plot := plot or (output and output.with_suffix(".rates.png")):
        try:
            report.save_plot(plot)
            notice(f"Plotted stated against observed rates in {plot}")
        except MissingExtraError as error:
            notice(f"No plot. {error}")
    if report.fitted_model is not None:
        notice(f"{report.fitted_model} now has its own bank and rates.")
        _next_steps(get_model(report.fitted_model))
    raise typer.Exit(ERROR if report.unreadable else 0)


def _next_steps(model: Model) -> None:
    if not model.ready:
        notice(
            f"{model.name} gives no verdicts until it has its own bank and rates. Put about 100 people's photos in",
            f"FOLDER, one folder each, and run: facegraph calibrate FOLDER --model {model.name}",
        )
    if not model.active:
        notice(f"To use it{'' if model.ready else ' after that'}, run: facegraph models use {model.name}")
