"""`Gallery`'s calls that hand its names to other programs."""

from collections.abc import Iterator

from facegraph.gallery.calls.base import GalleryBase
from facegraph.gallery.describing import Paths, as_paths
from facegraph.gallery.export.sidecars import Sidecar, write_sidecars
from facegraph.gallery.export.table import names_table


class ExportCalls(GalleryBase):
    def write_xmp(self, *, dry_run: bool = False, under: Paths | None = None) -> Iterator[Sidecar]:
        """Write the confirmed names of indexed photos to their sidecars, as the results are iterated.

        All else in a sidecar is kept, and no photo is touched. `under` limits it to these files and folders, and
        `dry_run` only reports. Failures are reported, not raised. Films and pages after the first are left out.
        """
        return write_sidecars(self._workspace, None if under is None else as_paths(under), dry_run)

    def export_csv(self) -> bytes:
        """Every confirmed or suggested face with its file, date and box, as a table that is safe for spreadsheets."""
        self._freshen()
        return names_table(self._store)
