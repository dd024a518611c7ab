"""The docs' Python examples run, their links lead somewhere, and their commands are the real ones."""

import re
from pathlib import Path

import pytest
import typer
from networks import as_sface
from PIL import Image
from sample_photos import orl, write_orl

from facegraph.cli.app import app

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
PHOTOS = {
    "a.jpg": (1, 1),
    "b.jpg": (1, 3),
    "stranger.jpg": (10, 1),
    "known/Ada/1.jpg": (1, 1),
    "known/Ada/2.jpg": (1, 2),
    "known/Ben/1.jpg": (2, 1),
    "known/Ben/2.jpg": (2, 2),
}


def examples(page):
    return re.findall(r"^```py\w*\n(.*?)^```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=lambda page: page.name)
def test_examples_run(page, side_by_side, tmp_path, monkeypatch):
    for name, photo in PHOTOS.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(orl(*photo)).save(tmp_path / name, quality=95)
    Image.fromarray(side_by_side((1, 3), (2, 3), (10, 1))).save(tmp_path / "group.jpg", quality=95)
    calibrates = "calibrate(" in "".join(examples(page))
    write_orl(tmp_path / "people", *((30, 3) if calibrates else (12, 4)))
    as_sface(tmp_path / "my.onnx")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("FACEGRAPH_HOME", str(tmp_path / "home"))
    exec(compile("\n".join(examples(page)), page.name, "exec"), {})


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files_and_headings(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#\s]*)#?([^)\s]*)\)", page.read_text(encoding="utf-8")):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def commands(group, path=()):
    """Every command's words, with its options."""
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, (*path, name))
        else:
            options = {
                option for parameter in command.params for option in (*parameter.opts, *parameter.secondary_opts)
            }
            yield " ".join((*path, name)), options | {"--help"}


COMMANDS = dict(commands(typer.main.get_command(app)))


def test_the_reference_lists_every_command():
    reference = (ROOT / "docs/cli.md").read_text(encoding="utf-8")
    assert [name for name in COMMANDS if not re.search(f"`{name}[` ]", reference)] == []


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_the_commands_that_a_page_shows_exist(page):
    text = page.read_text(encoding="utf-8")
    blocks = "".join(re.findall(r"^```sh\n(.*?)^```", text, re.DOTALL | re.MULTILINE))
    for line in re.findall(r"^facegraph ([^#\n]+)", blocks, re.MULTILINE):
        [name] = [name for name in COMMANDS if f"{line} ".startswith(f"{name} ")]
        assert set(re.findall(r" (--[\w-]+)", line)) <= COMMANDS[name], line
    for name in re.findall(r"python -m benchmarks ([a-z-]+)", text):
        assert (ROOT / "benchmarks" / f"{name.replace('-', '_')}.py").exists()
