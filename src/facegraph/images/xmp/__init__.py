"""Named face regions, as photo managers keep them in XMP: read from a photo or its sidecar, written to the sidecar."""

from facegraph.images.xmp.regions import Region, SidecarChange, best_region, read_regions, write_regions
from facegraph.images.xmp.sidecars import sidecar_of

__all__ = ["Region", "SidecarChange", "best_region", "read_regions", "sidecar_of", "write_regions"]
