"""The commands that keep and search collections of faces."""

import typer

from facegraph.cli.gallery import archive, cluster, find, identify, labels, people

commands = typer.Typer()
for command in (
    people.enroll,
    identify.identify,
    people.people,
    people.rename,
    people.remove,
    people.forget,
    archive.index,
    find.find,
    cluster.cluster,
    labels.suggestions,
    labels.label,
    labels.mark,
    labels.undo,
    archive.xmp,
    archive.prune,
):
    commands.command()(command)
