"""What NetworkX is told about the back end in `hopwave.networkx`.

Every `import networkx` loads this module. It stands outside the package, which would import gRPC
and NumPy.
"""

_TIES = "Of several equally short paths, it may give another than NetworkX does."
_WEIGHTS = "A weight is an attribute whose values are finite integers or floats, none negative."

_NOTES = {
    "": """
        all_pairs_shortest_path_length all_simple_edge_paths all_simple_paths ancestors bfs_layers
        connected_components descendants descendants_at_distance has_path is_connected
        is_strongly_connected is_weakly_connected node_connected_component
        number_connected_components number_strongly_connected_components
        number_weakly_connected_components single_source_shortest_path_length
        single_target_shortest_path_length strongly_connected_components weakly_connected_components
    """,
    _TIES: """
        all_pairs_shortest_path bidirectional_shortest_path single_source_shortest_path
        single_target_shortest_path
    """,
    _WEIGHTS: """
        all_pairs_dijkstra_path_length dijkstra_path_length ego_graph
        multi_source_dijkstra_path_length shortest_path_length single_source_dijkstra_path_length
    """,
    f"{_WEIGHTS}\n{_TIES}": """
        all_pairs_dijkstra all_pairs_dijkstra_path dijkstra_path multi_source_dijkstra
        multi_source_dijkstra_path shortest_path single_source_dijkstra single_source_dijkstra_path
    """,
    f"Weights are integers, none negative.\n{_TIES}": "bidirectional_dijkstra",
}


def backend_info() -> dict[str, object]:
    return {
        "backend_name": "hopwave",
        "project": "hopwave",
        "package": "hopwave",
        "short_summary": "Searches, paths and components on a Hopwave server.",
        "functions": {
            name: {"additional_docs": note}
            for note, names in _NOTES.items()
            for name in names.split()
        },
    }
