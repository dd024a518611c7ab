"""A walk through "Face Recognition Using Face Patch Networks" (Lu, Zhao and Tang 2013), on ORL faces.

usage: python examples/patch_networks.py [PICTURE.png]
"""

import sys

import numpy as np
from sample_photos import orl

import facegraph
from facegraph._support.plots import new_figure, save_figure
from facegraph.descriptors.grid import PAPER_GRID, grey_crop
from facegraph.descriptors.le import built_in_le
from facegraph.fitting.svm import fit_fusion
from facegraph.graphs.in_face import in_face, in_face_graph
from facegraph.graphs.out_face import OutFaceNetwork
from facegraph.graphs.random_path import KnnGraph, path_centrality, random_path_measure

ROW, COLUMN = 3, 2  # the patch on the left eye
FIRST, SECOND = np.arange(9), np.arange(9, 18)  # each face's nodes in that patch's network


def draw(cases: dict[str, tuple[np.ndarray, np.ndarray, KnnGraph]], path: str) -> None:
    """Each face's nine patches in their places, with an arrow to each patch's four nearest."""
    figure = new_figure(8, 7.4)
    places = np.array([(column + 3.6 * face, -row) for face, row, column in np.ndindex(2, 3, 3)])
    tops, lefts = PAPER_GRID.starts(96)[ROW - 1 :], PAPER_GRID.starts(84)[COLUMN - 1 :]
    for chart, (title, (*crops, graph)) in zip(figure.subplots(2), cases.items(), strict=True):
        for (x, y), (face, row, column) in zip(places, np.ndindex(2, 3, 3), strict=True):
            patch = crops[face][tops[row] :, lefts[column] :][: PAPER_GRID.size, : PAPER_GRID.size]
            chart.imshow(patch, "gray", vmin=0, vmax=255, extent=(x - 0.24, x + 0.24, y - 0.24, y + 0.24), zorder=4)
        for node, edge in np.ndindex(graph.neighbours.shape):
            other = graph.neighbours[node, edge]
            colour = "#0072B2" if (node < 9) != (other < 9) else "#999999"
            arrow = {"arrowstyle": "->", "color": colour, "lw": 4 * graph.weights[node, edge], "shrinkB": 22}
            chart.annotate("", places[other], places[node], arrowprops={**arrow, "connectionstyle": "arc3,rad=0.12"})
        chart.set(title=title, xlim=(-0.5, 6.1), ylim=(-2.45, 0.45))
        chart.axis("off")
    figure.supxlabel("Blue arrows join the two faces. Photos: Olivetti Research Laboratory.", fontsize="small")
    save_figure(figure, path)


def main(picture: str = "in_face.png") -> None:
    people, photos = range(1, 41), (1, 2, 3, 4)
    crops = {(who, photo): grey_crop(facegraph.detect(orl(who, photo))[0]) for who in people for photo in photos}
    maps = {name: built_in_le()(crop) for name, crop in crops.items()}
    print(f"Equation 4: a crop of {crops[1, 1].shape} pixels becomes a map of {maps[1, 1].shape} LE values.")

    print("\nEquations 5 and 6, at one patch. Paths that lead to the other face are lost to a face's own centrality.")
    cases = {}
    for title, other in {"One person": (1, 3), "Strangers": (2, 1)}.items():
        graph = in_face_graph(maps[1, 1], maps[other], ROW, COLUMN)
        own = " and ".join(f"{path_centrality(graph, nodes):.4f}" for nodes in (FIRST, SECOND))
        print(f"  {title}: centralities {own}, random path measure {random_path_measure(graph, FIRST, SECOND):.4f}")
        cases[title] = crops[1, 1], crops[other], graph
    draw(cases, picture)
    print(f"  Both networks are drawn in {picture}.")

    network = OutFaceNetwork.build(np.array([maps[who, photo] for who in people[20:] for photo in photos]), k=5)
    selected = dict(zip(maps, network.select(list(maps.values()), r_nn=2), strict=True))
    print(f"\nSection 3.3: {len(network.bank)} other faces make the out-face network.", end=" ")
    print(f"The first face selects {np.unpackbits(selected[1, 1].nodes).sum()} of their patches.")

    def similarities(group: range) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        partners = [(who, other) for who in group for other in (who, group[group.index(who) - 1])]
        pairs = [((who, 1), (other, photo)) for who, other in partners for photo in photos[1:]]
        inner = np.array([in_face(maps[a], maps[b]) for a, b in pairs])
        outer = np.array([network.similarity(selected[a], selected[b]) for a, b in pairs])
        return inner, outer, np.array([a[0] == b[0] for a, b in pairs])

    svm = fit_fusion(*similarities(people[:10]))
    inner, outer, same = similarities(people[10:20])
    right = ((svm(inner, outer) > 0) == same).sum()
    print(f"\nEquation 10: an SVM trained on ten people is right on {right} of {len(same)} pairs of ten others.")


if __name__ == "__main__":
    main(*sys.argv[1:2])
