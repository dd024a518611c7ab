"""Giving new faces their groups, under ids that last, and recognising copies on the way."""

from collections import Counter
from collections.abc import Sequence
from numbers import Real

import numpy as np

from facegraph._support.arrays import Ints
from facegraph._workers.threads import map_ordered
from facegraph.calibration.model import Calibration
from facegraph.errors import InvalidInputError
from facegraph.gallery.archive.merging import edge_floor, merge_faces, merging_rate
from facegraph.gallery.search.copies import link_copies
from facegraph.gallery.storage import groups as group_rows
from facegraph.gallery.storage.groups import Member
from facegraph.gallery.vectors.codes import Codes, Nearest
from facegraph.gallery.workspace import Workspace
from facegraph.methods.protocol import SearchMethod

_NEIGHBOURS, _SCORED = 16, 96
_FACES_AT_ONCE = 256


def check_looseness(looseness: float) -> None:
    if not isinstance(looseness, Real) or not 0.5 <= looseness <= 1.5:
        raise InvalidInputError(f"looseness must be from 0.5 to 1.5, not {looseness!r}.")


def group_faces(workspace: Workspace, method: SearchMethod, settings: tuple[float, Calibration] | None = None) -> None:
    """Group the faces that have no group yet. With other `settings` or another model, all are grouped again.

    `settings` are a looseness and a calibration. Without them, the groups stay as they were last asked for.
    """
    store = workspace.store
    looseness, calibration = settings or (1.0, method.calibration)
    before = store.state().grouping
    wanted = f"{method.key} {calibration.threshold(merging_rate(1, looseness)):.6f}"
    again = before is not None and before != wanted and (settings is not None or not before.startswith(method.key))
    if not (again or group_rows.has_ungrouped(store)):
        return
    free = np.array(sorted(group_rows.ungrouped(store) + (group_rows.regroupable(store) if again else [])), np.int64)
    codes = workspace.codes(method)
    neighbours = earlier_neighbours(workspace, codes, free)
    if copies := link_copies(workspace, codes, free, neighbours):
        codes, stays = workspace.codes(method), ~np.isin(free, copies)
        free, neighbours = free[stays], Nearest(neighbours.faces[stays], neighbours.scores[stays])
        crowded = np.isin(neighbours.faces, copies).any(1)
        neighbours.faces[crowded], neighbours.scores[crowded] = earlier_neighbours(workspace, codes, free[crowded])

    rate = merging_rate(len(codes.listed.faces), looseness)
    rows, ranks = np.nonzero(neighbours.scores >= edge_floor(rate, calibration))
    edges = np.stack([free[rows], neighbours.faces[rows, ranks]], 1)
    members = group_rows.with_their_groups(store, np.union1d(free, edges))
    members = [member for member in members if member.face < len(codes.scales)]
    ids = np.array([member.face for member in members], np.int64)
    edges = ids.searchsorted(edges[np.isin(edges, ids).all(1)])

    is_free = np.isin(ids, free).tolist()
    loosened = [one._replace(group=None) if loose else one for one, loose in zip(members, is_free, strict=True)]
    sizes, fixed = Counter(member.group for member in loosened), group_rows.fixed_groups(store)
    settled = {group for group, size in sizes.items() if group and (size > 1 or group in fixed)}
    labels: Ints = np.arange(len(ids))
    if len(ids):
        labels = merge_faces(loosened, codes.points(ids), edges, settled, rate, method, calibration)
    with store.writing(derived=True):
        # Whatever a user or another program has regrouped meanwhile stays as they left it.
        now = {member.face: member.group for member in group_rows.with_their_groups(store, ids)}
        _save(workspace, members, loosened, labels, now, settled)
        group_rows.set_grouping(store, wanted if again or before is None else before)


def earlier_neighbours(workspace: Workspace, codes: Codes, faces: Ints) -> Nearest:
    """Each face's nearest among those with lower ids. That sees each pair once, however the faces arrived."""
    among = codes.every

    def nearest(part: Ints) -> Nearest:
        return among.nearest_by_signs(codes.positions(part), _NEIGHBOURS, _SCORED, part * (codes.scales[part] > 0))

    parts = np.array_split(faces, len(faces) // _FACES_AT_ONCE + 1)
    found = workspace.progress(map_ordered(nearest, parts, len(parts)), "Grouping", len(parts))
    return Nearest(*map(np.concatenate, zip(*found, strict=True)))


def _save(
    workspace: Workspace,
    members: Sequence[Member],
    loosened: Sequence[Member],
    labels: Ints,
    now: dict[int, int | None],
    settled: set[int],
) -> None:
    places: dict[int, list[int]] = {}
    for place, label in enumerate(labels.tolist()):
        places.setdefault(label, []).append(place)
    old_sizes = Counter(member.group for member in members)
    groups = sorted(places.values(), key=len, reverse=True)
    numbers: list[int | None] = []
    for group in groups:
        placed = [loosened[place] for place in group if loosened[place].group]
        anchor = next((member for member in placed if member.group in settled), placed[0] if placed else None)
        numbers.append(now.get(anchor.face) if anchor else _inherited([members[place] for place in group], old_sizes))
    fresh = iter(group_rows.new_groups(workspace.store, numbers.count(None)))
    moves = []
    for group, kept in zip(groups, numbers, strict=True):
        number = kept or next(fresh)
        moves += [
            (one.face, number)
            for one in (members[place] for place in group)
            if now.get(one.face, 0) == one.group != number
        ]
    group_rows.move_faces(workspace.store, sorted(moves))


def _inherited(group: Sequence[Member], old_sizes: Counter[int | None]) -> int | None:
    """The id of an earlier group, if each is mostly the other. Any other id might stand for somebody else."""
    if not (earlier := Counter(member.group for member in group if member.group)):
        return None
    [(number, shared)] = earlier.most_common(1)
    return number if 2 * shared > max(old_sizes[number], earlier.total()) else None
