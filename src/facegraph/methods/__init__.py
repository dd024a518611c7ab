"""The ways to score two faces. Each is imported only when asked for."""

from typing import TYPE_CHECKING

from facegraph.errors import InvalidInputError

if TYPE_CHECKING:
    from facegraph.methods.protocol import Method, SearchMethod

DEFAULT_METHOD = "fused"
METHOD_NAMES = (DEFAULT_METHOD, "patches", "cliques")


def get_method(method: str | Method = DEFAULT_METHOD) -> Method:
    """The method of that name, ready for use. A method object is returned as it is."""
    match method.lower() if isinstance(method, str) else method:
        case "fused":
            return search_method()
        case "patches":
            from facegraph.methods.patches import load_patches

            return load_patches()
        case "cliques":
            from facegraph.methods.cliques import load_cliques

            return load_cliques()
    if isinstance(method, str) or not hasattr(method, "describe"):
        raise InvalidInputError(f"There is no method {method!r}. Choose from: {', '.join(METHOD_NAMES)}.")
    return method


def search_method() -> SearchMethod:
    """The default method, on the descriptor that is in use."""
    from facegraph.methods.fused import load_fused

    return load_fused()
