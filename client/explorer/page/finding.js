// What the page has found: vertices in layers from left to right, and the edges among them.

export class Finding {
  layers = new Map(); // By vertex. Ids are always strings here.
  asked = new Set();
  opened = new Map(); // By vertex: how many times.
  unseen = new Map(); // By vertex: how many of its neighbours were left out.
  edges = []; // Each has source, target, type and values, and on a path also path and hop.
  truncated = false; // Whether paths or parallel edges were left out.

  notes = [];

  constructor(graph) {
    this.graph = graph;
    const kinds = Object.entries(graph.edge_columns);
    this.columns = kinds.filter(([, kind]) => kind !== "rows").map(([name]) => name);
    if (graph.weighted && !this.columns.includes("weight")) this.columns.unshift("weight");
  }

  // The edges of each path of a reply.
  pathsIn(reply) {
    return reply.paths.map((vertices, path) =>
      vertices.slice(1).map((target, hop) => ({
        source: String(vertices[hop]),
        target: String(target),
        type: reply.path_types?.[path][hop] ?? "",
        values: this.columns.map((name) => reply.path_columns[name][path][hop]),
        
      })),
    );
  }

  // Two edges have the same one if nothing tells them apart.
  keyOf({ source, target, type, values }) {
    return JSON.stringify([this.graph.undirected ? [source, target].sort() : [source, target], type, values]);
  }

  get partial() {
    return this.truncated || [...this.unseen.values()].some(Boolean);
  }

  place(vertex, layer) {
    if (!this.layers.has(vertex)) this.layers.set(vertex, layer);
  }
}
