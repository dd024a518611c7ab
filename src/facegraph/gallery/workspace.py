"""An open gallery: its file, and what is kept in memory in step with that file and with the model in use."""

from collections.abc import Iterable, Sequence
from functools import partial

import numpy as np

from facegraph._support.files import PathLike
from facegraph._support.progress import Progress
from facegraph._workers.threads import map_ordered
from facegraph.faces.face import Face
from facegraph.gallery.describing import in_groups
from facegraph.gallery.storage import faces as face_rows
from facegraph.gallery.storage.blocks import block_count, changed_blocks
from facegraph.gallery.storage.faces import StoredFace, stored_faces, stored_views
from facegraph.gallery.storage.people import confirmed_faces
from facegraph.gallery.storage.records import Description, Points, Views, describe, points_of, views_of
from facegraph.gallery.storage.store import Store
from facegraph.gallery.vectors.codes import Codes
from facegraph.gallery.vectors.references import References, representatives
from facegraph.methods.protocol import Method, SearchMethod, quality_of, template_of

_KEPT_BYTES = 128 * 2**20
_KEPT_PEOPLE = 4096


class Workspace:
    def __init__(self, path: PathLike | None, create: bool, progress: Progress) -> None:
        self.store, self.progress = Store(path, create), progress
        self.clear()

    def clear(self) -> None:
        with self.store.locked():
            self._codes, self._model, self._changes = Codes(0, 0), "", -1
            self._references: dict[int, References] = {}
            self._views: dict[tuple[str, int], Views] = {}

    def drop_templates(self) -> None:
        """After an erasure, so that memory forgets too."""
        self._references, self._views = {}, {}

    def use(self, method: SearchMethod, sample: Description | None = None) -> None:
        """Have every face described by `method`. A `sample` of its work is needed where there may be no face yet."""
        state = self.store.state()
        if state.model == method.key and state.described_to is None:
            return
        waiting = face_rows.faces_after(self.store, (state.described_to or 0) if state.model == method.key else 0)
        if not (waiting or sample or state.model == method.key):
            return
        results = map_ordered(partial(self._described_again, method), waiting)
        for group in in_groups(self.progress(results, "Describing faces with the new model", len(waiting))):
            described = {face: description for face, description in group if description is not None}
            with self.store.writing(derived=True):
                self._begin(next(iter(described.values()), None))
                face_rows.save_descriptions(self.store, described)
        with self.store.writing(derived=True):
            self._begin(None if waiting else sample)
            face_rows.end_describing(self.store, method.key)

    def codes(self, method: SearchMethod) -> Codes:
        if self.store.state()[:2] == (self._changes, self._model) and self._model == method.key:
            return self._codes
        self.use(method)
        with self.store.reading(), self.store.connection() as connection:
            state = self.store.state()
            if self._model != state.model:
                self.clear()
                self._codes, self._model = Codes(state.code_bytes, state.lighting_values), state.model or ""
            if self._changes != state.changes:
                try:
                    blocks = changed_blocks(connection, self._changes)
                    self._codes = self._codes.updated(blocks, block_count(connection))
                except (ValueError, TypeError, IndexError) as error:
                    self.clear()
                    raise self.store.damaged("its search codes cannot be read") from error
                self._changes, self._references = state.changes, {}
            return self._codes

    def references(self, codes: Codes, person: int, method: SearchMethod) -> References | None:
        """None if the person has just lost their last face."""
        kept = self._references
        found = kept.get(person) or self.references_among(codes, confirmed_faces(self.store, person), method)
        if found and len(kept) < _KEPT_PEOPLE and codes is self._codes:
            kept[person] = found
        return found

    def references_among(self, codes: Codes, faces: Iterable[int], method: SearchMethod) -> References | None:
        if not (chosen := stored_faces(self.store, representatives(codes, codes.held(faces)))):
            return None
        return References.of(chosen, codes.points(np.array([face.id for face in chosen])), method)

    def views(self, faces: Sequence[Face | StoredFace], method: Method) -> Views:
        """The templates of all these faces. Those that the file lacks are made from the crops."""
        each = [self._views_of(face, method) for face in faces]
        return Views([one for views in each for one in views[0]], [one for views in each for one in views[1]])

    def points(self, faces: Sequence[Face | StoredFace], method: SearchMethod) -> Points:
        """A row for each face, without the rounding of the codes."""
        return points_of([self._views_of(face, method) for face in faces], method)

    def _views_of(self, face: Face | StoredFace, method: Method) -> Views:
        if isinstance(face, Face):
            return Views([template_of(face, method)], [quality_of(face, method)])
        if (views := self._views.get((method.key, face.id))) is None:
            views = stored_views(self.store, face.id, method.key) or self._views_of(face.face, method)
            if len(self._views) * views.templates[0].nbytes > _KEPT_BYTES:
                self._views = {}
            self._views[method.key, face.id] = views
        return views

    def _described_again(self, method: SearchMethod, face: int) -> tuple[int, Description | None]:
        found = stored_faces(self.store, [face])
        return face, describe(views_of([found[0].face], method), method) if found else None

    def _begin(self, sample: Description | None) -> None:
        if sample is not None and self.store.state().model != sample.model:
            face_rows.begin_describing(self.store, sample)
