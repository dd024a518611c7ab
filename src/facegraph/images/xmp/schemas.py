"""The two ways to list faces in XMP. Both measure in fractions of the picture as it is stored, before it is turned."""

import math
from collections.abc import Callable
from typing import NamedTuple
from xml.dom.minidom import Element

from facegraph.errors import InvalidInputError
from facegraph.images.orientation import Rectangle
from facegraph.images.xmp import packets
from facegraph.images.xmp.packets import Packet, Value, field, text_of

_MOST_FACES = 1000  # each is compared with every other


class Entry(NamedTuple):
    """One face of a list. `name` may be empty."""

    name: str
    rectangle: Rectangle
    element: Element


class Schema(NamedTuple):
    property: str
    array: str
    name: str
    rectangle_of: Callable[[Element, Element], Rectangle]
    item_for: Callable[[str, Rectangle], Value]

    def is_in(self, packet: Packet) -> bool:
        return packet.property(self.property) is not None

    def entries(self, packet: Packet) -> list[Entry]:
        """Regions that are no face or have no usable place are left out."""
        structure = packet.property(self.property)
        entries = []
        for item in packets.items_of(field(structure, self.array))[:_MOST_FACES]:
            assert isinstance(structure, Element)
            try:
                left, top, width, height = rectangle = self.rectangle_of(item, structure)
            except ValueError, ZeroDivisionError:
                continue
            is_inside = 0 <= left + width / 2 <= 1 and 0 <= top + height / 2 <= 1
            if is_inside and min(width, height) > 0 and math.isfinite(width + height):
                entries.append(Entry(text_of(item, self.name), rectangle, item))
        return entries

    def add(self, packet: Packet, name: str, rectangle: Rectangle) -> None:
        structure = packet.property(self.property)
        array = field(structure, self.array)
        item = self.item_for(name, rectangle)
        if container := packets.container_of(array):
            packets.append(container, "rdf:li", item)
        elif isinstance(structure, Element) and not isinstance(array, str):
            if array is not None:
                packets.remove(array)
            body = packets.body_of(structure)
            if body is structure and not structure.hasAttribute("rdf:parseType"):
                body = packets.append(structure, "rdf:Description", "")
            packets.append(body, self.array, [item])
        else:
            raise InvalidInputError("its list of faces is malformed")


def _mwg_rectangle(item: Element, structure: Element) -> Rectangle:
    """An area is given by its centre. The stated dimensions are often the turned ones, so only pixel units use them."""
    if text_of(item, "mwg-rs:Type").lower() not in ("face", ""):
        raise ValueError("no face")
    area = field(item, "mwg-rs:Area")
    x, y, width, height = (_number(text_of(area, f"stArea:{key}")) for key in "xywh")
    across = down = 1.0
    if text_of(area, "stArea:unit") == "pixel" and max(x, y, width, height) > 1:
        across, down = (
            _number(text_of(field(structure, "mwg-rs:AppliedToDimensions"), f"stDim:{key}")) for key in "wh"
        )
    return (x - width / 2) / across, (y - height / 2) / down, width / across, height / down


def _mwg_item(name: str, rectangle: Rectangle) -> Value:
    left, top, width, height = rectangle
    numbers = zip("xywh", (left + width / 2, top + height / 2, width, height), strict=True)
    area = {f"stArea:{key}": f"{number:.6f}" for key, number in numbers} | {"stArea:unit": "normalized"}
    return {"mwg-rs:Name": name, "mwg-rs:Type": "Face", "mwg-rs:Area": area}


def _microsoft_rectangle(item: Element, _: Element) -> Rectangle:
    left, top, width, height = map(float, text_of(item, "MPReg:Rectangle").split(","))
    return left, top, width, height


def _microsoft_item(name: str, rectangle: Rectangle) -> Value:
    return {"MPReg:PersonDisplayName": name, "MPReg:Rectangle": ", ".join(f"{side:.6f}" for side in rectangle)}


def _number(text: str) -> float:
    return float(text.replace(",", "."))


def start_mwg_list(packet: Packet, stored_size: tuple[int, int]) -> None:
    dimensions = {"stDim:w": str(stored_size[0]), "stDim:h": str(stored_size[1]), "stDim:unit": "pixel"}
    packet.add_property(MWG.property, {"mwg-rs:AppliedToDimensions": dimensions, MWG.array: []})


MWG = Schema("mwg-rs:Regions", "mwg-rs:RegionList", "mwg-rs:Name", _mwg_rectangle, _mwg_item)
MICROSOFT = Schema("MP:RegionInfo", "MPRI:Regions", "MPReg:PersonDisplayName", _microsoft_rectangle, _microsoft_item)
