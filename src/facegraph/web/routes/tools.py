"""The server's state, and what is done to the whole archive: scanning, XMP, the list and the model."""

from collections import Counter
from typing import Any, Literal

from fastapi import HTTPException, Response

from facegraph import __version__
from facegraph.gallery import BackgroundScan
from facegraph.methods import METHOD_NAMES
from facegraph.web.parameters import Body
from facegraph.web.responses import download
from facegraph.web.service import Served, Service
from facegraph.web.uploads import api_router

router = api_router("tools")


class ModelChoice(Body):
    name: Literal["mobileface", "built-in"]


@router.get("/health")
async def health(service: Served) -> dict[str, Any]:
    """Answers at once, however busy the cores are."""
    return {
        "status": "ok",
        "version": __version__,
        "methods": METHOD_NAMES,
        "method": service.default_method,
        "gallery": str(service.gallery_path),
    }


@router.get("/status")
def status(service: Served, patient: bool = False) -> dict[str, Any]:
    """What the page asks every second. `revision` changes whenever any program changes the gallery.

    With `patient`, it and the `counts` may be a few seconds old while a scan runs.
    """
    gallery, census = service.gallery, service.census(patient)
    return {
        "revision": census.revision,
        "gallery": str(service.gallery_path),
        "folders": [str(folder) for folder in service.folders],
        "counts": census.counts.to_dict(),
        "last_step": next(({"id": step.id, "description": step.description} for step in gallery.history(1)), None),
        "scan": service.scan and _progress(service.scan),
        "model": service.model_change.to_dict(),
    }


@router.get("/scan")
def scan(service: Served) -> dict[str, Any]:
    """The latest scan, with each `unreadable` file and the reason."""
    latest = _latest_scan(service)
    return _progress(latest) | {
        "unreadable": [{"file": file, "reason": why} for file, why in latest.status().unreadable]
    }


@router.post("/scan")
def start_scan(service: Served) -> dict[str, Any]:
    """Resume a paused scan, or scan the folders again."""
    return _progress(service.start_scan())


@router.post("/scan/pause")
def pause_scan(service: Served) -> dict[str, Any]:
    """Pause the scan. What it has found is kept."""
    latest = _latest_scan(service)
    latest.pause()
    return _progress(latest)


@router.post("/xmp")
def write_xmp(service: Served, dry_run: bool = False) -> dict[str, Any]:
    """Write confirmed names to sidecars, for the photos in the served folders."""
    sidecars = list(service.gallery.write_xmp(dry_run=dry_run, under=service.folders)) if service.folders else []
    outcomes = Counter(sidecar.outcome for sidecar in sidecars)
    failed = [sidecar.to_dict() for sidecar in sidecars if sidecar.outcome == "failed"]
    return {"written": outcomes["written"], "unchanged": outcomes["unchanged"], "failed": failed}


@router.get("/export", response_class=Response)
def export(service: Served) -> Response:
    """A CSV table of every named or suggested face."""
    return download(service.gallery.export_csv(), "faces.csv", "text/csv")


@router.post("/model", status_code=202)
def change_model(service: Served, choice: ModelChoice) -> dict[str, Any]:
    """Change the network, downloading it if need be. /api/status follows the change under `model`."""
    service.model_change.start(choice.name, service.gallery)
    return service.model_change.to_dict()


def _latest_scan(service: Service) -> BackgroundScan:
    if service.scan is None:
        raise HTTPException(404, "No scan has been started. Name a folder at the start: facegraph serve FOLDER")
    return service.scan


def _progress(scan: BackgroundScan) -> dict[str, Any]:
    status = scan.status()
    return status.to_dict() | {"unreadable": len(status.unreadable)}
