"""An XMP packet as a tree that can be changed and written back with everything else as it was.

Names are given as "prefix:name" with the usual prefixes, whichever ones the packet itself uses.
"""

from collections.abc import Iterator, Mapping
from typing import Any
from xml.dom.minidom import Element, Text
from xml.parsers.expat import ExpatError

from defusedxml import DefusedXmlException, minidom

from facegraph.errors import InvalidInputError

MAX_BYTES = 16 * 2**20
_MOST_NODES = 100_000
_DEEPEST = 64
_NAMESPACES = {
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "exif": "http://ns.adobe.com/exif/1.0/",
    "photoshop": "http://ns.adobe.com/photoshop/1.0/",
    "xmp": "http://ns.adobe.com/xap/1.0/",
    "mwg-rs": "http://www.metadataworkinggroup.com/schemas/regions/",
    "stArea": "http://ns.adobe.com/xmp/sType/Area#",
    "stDim": "http://ns.adobe.com/xap/1.0/sType/Dimensions#",
    "MP": "http://ns.microsoft.com/photo/1.2/",
    "MPRI": "http://ns.microsoft.com/photo/1.2/t/RegionInfo#",
    "MPReg": "http://ns.microsoft.com/photo/1.2/t/Region#",
}
EMPTY = f"""<?xpacket begin="\ufeff" id="W5M0MpCehiHzreSzNTczkc9d"?>
<x:xmpmeta xmlns:x="adobe:ns:meta/">
<rdf:RDF xmlns:rdf="{_NAMESPACES["rdf"]}">
</rdf:RDF>
</x:xmpmeta>
<?xpacket end="w"?>""".encode()
_IN_TEXT = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", "\r": "&#xD;"})
_IN_ATTRIBUTE = _IN_TEXT | str.maketrans({'"': "&quot;", "\n": "&#xA;", "\t": "&#x9;"})

# A text, a structure's fields, or the items of an unordered list.
type Value = str | Mapping[str, Value] | list[Value]


class Packet:
    """Raises InvalidInputError for XML that is broken, outsized or declares entities. `name` is for its message."""

    def __init__(self, data: bytes, name: str) -> None:
        def refusal(cause: str) -> InvalidInputError:
            return InvalidInputError(f"{name}: its XMP {cause}. Have your photo manager write it again.")

        if len(data) > MAX_BYTES or data.count(b"<") + data.count(b"=") > _MOST_NODES:
            raise refusal(f"is over the limit of {MAX_BYTES // 2**20} MB or {_MOST_NODES:,} tags")
        try:
            is_wide = b"\0" in data[:4]
            self._document = minidom.parseString(data if is_wide else data.strip(b"\0 \t\r\n"), forbid_dtd=True)
        except DefusedXmlException as error:
            raise refusal("declares a document type or entities, which XMP never does") from error
        except (ExpatError, LookupError, ValueError) as error:
            raise refusal(f"is not well-formed XML ({error})") from error
        level = [self._document.documentElement]
        roots = []
        for _ in range(_DEEPEST):
            roots += [element for element in level if _is(element, "rdf:RDF")]
            level = [child for element in level for child in _children(element)]
        if level or not roots:
            raise refusal(f"is nested over {_DEEPEST} levels deep" if level else "holds no RDF description")
        self._root: Element = roots[0]

    def property(self, name: str) -> Element | str | None:
        values = (field(description, name) for description in _children(self._root))
        return next((value for value in values if value is not None), None)

    def add_property(self, name: str, value: Value) -> None:
        """In a description of its own. XMP wants them all to be about the same thing."""
        subject = next((element.getAttributeNS(_NAMESPACES["rdf"], "about") for element in _children(self._root)), "")
        description = append(self._root, "rdf:Description", "")
        description.setAttributeNS(_NAMESPACES["rdf"], "rdf:about", subject)
        append(description, name, value)

    def to_bytes(self) -> bytes:
        return "".join(_written(node) + "\n" for node in self._document.childNodes).encode()


def field(structure: Element | str | None, name: str) -> Element | str | None:
    """A field's text, or its element if it holds more. RDF has three ways to write a structure."""
    if not isinstance(structure, Element):
        return None
    body = body_of(structure)
    for attribute in body.attributes.values():
        if _is(attribute, name):
            return str(attribute.nodeValue)
    for child in _children(body):
        if _is(child, name):
            return "".join(part.data for part in child.childNodes if isinstance(part, Text)).strip() or child
    return None


def text_of(structure: Element | str | None, name: str) -> str:
    value = field(structure, name)
    return value.strip() if isinstance(value, str) else ""


def body_of(structure: Element) -> Element:
    """The element that holds a structure's fields."""
    return next((child for child in _children(structure) if _is(child, "rdf:Description")), structure)


def container_of(array: Element | str | None) -> Element | None:
    """The bag or sequence that holds a list's items."""
    return next(_children(array), None) if isinstance(array, Element) else None


def items_of(array: Element | str | None) -> list[Element]:
    container = container_of(array)
    return list(_children(container)) if container else []


def append(parent: Element, name: str, value: Value) -> Element:
    """Add an element, and declare the namespaces that it needs."""
    prefix = name.partition(":")[0]
    document: Any = parent.ownerDocument
    element: Element = document.createElementNS(_NAMESPACES[prefix], name)
    parent.appendChild(element)
    _declare(element, prefix)
    if isinstance(value, str):
        element.appendChild(document.createTextNode(value))
    elif isinstance(value, list):
        bag = append(element, "rdf:Bag", "")
        for item in value:
            append(bag, "rdf:li", item)
    else:
        for used in ("rdf", *(key.partition(":")[0] for key in value)):
            _declare(element, used)
        element.setAttributeNS(_NAMESPACES["rdf"], "rdf:parseType", "Resource")
        for key, inner in value.items():
            append(element, key, inner)
    parent.appendChild(document.createTextNode("\n"))
    return element


def remove(element: Element) -> None:
    parent: Any = element.parentNode
    parent.removeChild(element)


def _declare(element: Element, prefix: str) -> None:
    scope: Any = element
    while isinstance(scope, Element) and not scope.hasAttribute(f"xmlns:{prefix}"):
        scope = scope.parentNode
    if not isinstance(scope, Element) or scope.getAttribute(f"xmlns:{prefix}") != _NAMESPACES[prefix]:
        element.setAttribute(f"xmlns:{prefix}", _NAMESPACES[prefix])


def _is(node: Any, name: str) -> bool:
    prefix, _, local = name.partition(":")
    # Microsoft's own documentation spells its namespaces with https.
    return bool(node.localName == local and (node.namespaceURI or "").replace("https:", "http:") == _NAMESPACES[prefix])


def _children(element: Element) -> Iterator[Element]:
    return (child for child in element.childNodes if isinstance(child, Element))


def _written(node: Any) -> str:
    """minidom's own writer turns the line breaks inside an attribute into spaces."""
    if node.nodeType == node.TEXT_NODE:
        return str(node.data.translate(_IN_TEXT))
    if not isinstance(node, Element):
        return str(node.toxml())
    attributes = "".join(f' {key}="{value.translate(_IN_ATTRIBUTE)}"' for key, value in node.attributes.items())
    inner = "".join(map(_written, node.childNodes))
    return f"<{node.tagName}{attributes}>{inner}</{node.tagName}>" if inner else f"<{node.tagName}{attributes}/>"
