"""The sentences of an answer. Every interface prints these, so that none words or rounds it differently."""

from facegraph.calibration.model import Verdict, one_in
from facegraph.methods import DEFAULT_METHOD
from facegraph.models.manifest import BUILT_IN_NAME
from facegraph.models.registry import active_model, folder_for

HEADLINES = {Verdict.SAME: "Same person", Verdict.DIFFERENT: "Different people", Verdict.INCONCLUSIVE: "Inconclusive"}
RELATIVES = "Close relatives score higher than strangers, and twins may score like one person."
NEXT_STEPS = {
    Verdict.SAME: "A match is a lead, not proof: check it against other facts.",
    Verdict.DIFFERENT: "If the photos are many years apart, also compare some that are nearer in age.",
    Verdict.INCONCLUSIVE: "Try more photos of either person, or sharper ones that face the camera.",
}
_STRONGER_MODEL = "mobileface"
_ORDINARY = 0.1  # "93 in 100" would read as a confidence
# The verbal scale of forensic reports, by the least ratio for each word.
_STRENGTHS = {
    1e6: "extremely strong",
    1e4: "very strong",
    1e3: "strong",
    100: "moderately strong",
    10: "moderate",
    2: "weak",
}


def rate_in_words(rate: float, is_bound: bool, searched: int = 1) -> str:
    """How often strangers score this high: as a pair, or as the best of `searched` candidates."""
    where = "" if searched == 1 else f" in a search among {searched:,}"
    if rate >= _ORDINARY:
        if is_bound:
            return f"This score lies beyond the strangers that were measured, but may be reached by chance{where}."
        return f"Strangers often score this high{where}."
    who = "pairs of strangers" if searched == 1 else "strangers"
    return f"{'Fewer than' if is_bound else 'About'} {one_in(rate)} {who} would score this high{where}."


def likelihood_in_words(ratio: float) -> str:
    times = float(f"{max(ratio, 1 / ratio):.2g}")
    strength = next((words for least, words in _STRENGTHS.items() if times >= least), None)
    if strength is None:
        return "The score supports neither answer: it is about as likely for one person as for strangers."
    favoured, other = ("one person", "strangers") if ratio > 1 else ("strangers", "one person")
    return f"The score is {times:,.0f} times as likely for {favoured} as for {other}, which is {strength} support."


def stronger_tool(method: str) -> str:
    """What might decide where `method` could not, with the model in use. Empty if there is nothing stronger."""
    if method != DEFAULT_METHOD:
        return "The default method decides more often than this one."
    if active_model("descriptor").name != BUILT_IN_NAME:
        return ""
    command = f"use {_STRONGER_MODEL}" if folder_for(_STRONGER_MODEL).is_dir() else f"add {_STRONGER_MODEL} --use"
    return f"A stronger network may decide it: run `facegraph models {command}`."
