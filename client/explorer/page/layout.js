// Where the vertices and edges of a Finding stand. Layers read from left to right, as money flows.

export const LINE = 13;
export const VERTEX_HEIGHT = 28;
export const MOST_EDGES = 150;
const MOST_LABELLED = 40; // Past so many edges, a label has the type alone.
const MARGIN = 24;
const BEND = 30; // The width of a curve.

function shortened(text, most) {
  const letters = [...text];
  return letters.length > most ? `${letters.slice(0, most - 1).join("")}…` : text;
}

function labelOf(edge, { columns, graph }, full) {
  const line = (value, name) =>
    graph.edge_columns[name] === "timestamp" ? value.slice(0, 16).replace("T", " ") : `${name} ${value}`;
  const lines = edge.values.flatMap((value, i) => (value === null ? [] : line(value, columns[i])));
  return [edge.type, ...(full ? lines.slice(0, 3) : [])].filter(Boolean).map((text) => shortened(text, 26));
}

// An edge that several paths use is drawn once.
function distinct(finding) {
  return [...new Map(finding.edges.map((edge) => [finding.keyOf(edge), edge])).values()];
}

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}

function joining(from, to) {
  const x = (from[0] + to[0]) / 2;
  return `C${x},${from[1]} ${x},${to[1]} ${to}`;
}

// Gives each edge a level stretch for its label, and curves from there to its ends. Between
// neighbouring layers the stretch is beside the end in the fuller layer. Any other edge runs above
// the vertices if it goes forwards, and below them if it goes back.
function route(bundles, vertices, size) {
  const heights = [...vertices.values()].map((vertex) => vertex.y);
  let [above, below] = [Math.min(...heights) - size.rim, Math.max(...heights) + size.rim];
  for (const bundle of bundles) {
    bundle.forEach((edge, i) => {
      const [from, to] = [vertices.get(edge.source), vertices.get(edge.target)];
      const span = to.column - from.column;
      const way = span < 0 ? -1 : 1;
      const drop = span > 0 ? 0 : 11; // So that no arrowhead lies on an edge that leaves.
      const start = [from.x + (way * (from.width - drop)) / 2, from.y + drop];
      const end = [to.x + ((span > 0 ? -1 : 1) * (to.width - drop)) / 2, to.y + drop];
      if (from === to) {
        const [top, y] = [from.y - VERTEX_HEIGHT / 2, from.y - VERTEX_HEIGHT - (i + 0.5) * size.height];
        edge.middle = [from.x, y];
        edge.curve = `M${from.x - 8},${top}L${from.x - BEND},${y}H${from.x + BEND}L${from.x + 8},${top}`;
        return;
      }
      if (span === 0) {
        const out = start[0] + Math.min(size.width + 2 * BEND, BEND + Math.abs(from.y - to.y) / 4) + i * BEND;
        edge.middle = [(start[0] + 3 * out) / 4, (start[1] + end[1]) / 2 + i * size.height];
        edge.curve = `M${start}C${out},${start[1]} ${out},${end[1]} ${end}`;
        return;
      }
      const [first, last] = [from, to].sort((one, other) => one.column - other.column);
      const beside = (first.company > last.company ? first : last).y + (i - (bundle.length - 1) / 2) * size.height;
      const y = Math.abs(span) === 1 ? beside : span > 0 ? (above -= size.height) : (below += size.height);
      const [left, right] = [[start[0] + way * BEND, y], [end[0] - way * BEND, y]];
      edge.middle = [(start[0] + end[0]) / 2, y];
      edge.curve = `M${start}${joining(start, left)}L${right}${joining(right, end)}`;
    });
  }
}

export function layOut(finding) {
  const all = distinct(finding);
  const edges = all.slice(0, MOST_EDGES).map((edge) => {
    const label = labelOf(edge, finding, all.length <= MOST_LABELLED);
    return { ...edge, label, width: 6.5 * Math.max(0, ...label.map((line) => line.length)) };
  });
  const ids = new Set([...finding.asked, ...edges.flatMap((edge) => [edge.source, edge.target])]);
  const vertices = new Map([...ids].map((id) => [id, { id, text: shortened(id, 24), layer: finding.layers.get(id) }]));
  const bundles = [...groupBy(edges, (edge) => JSON.stringify([edge.source, edge.target].sort())).values()];
  const size = {
    width: Math.max(10, ...edges.map((edge) => edge.width)),
    height: LINE * Math.max(1, ...edges.map((edge) => edge.label.length)) + 10,
  };
  const thicknesses = new Map([...ids].map((id) => [id, VERTEX_HEIGHT + 16]));
  for (const { 0: edge, length } of bundles) {
    const needed = edge.source === edge.target ? 2 * (VERTEX_HEIGHT + length * size.height) : length * size.height;
    for (const id of [edge.source, edge.target]) thicknesses.set(id, Math.max(thicknesses.get(id), needed));
  }
  const thickness = (id) => thicknesses.get(id);
  size.rim = Math.max(...[...ids].map(thickness)) / 2 - size.height / 2;

  const layers = [...groupBy(vertices.values(), (vertex) => vertex.layer)].sort(([a], [b]) => a - b);
  const gap = size.width + 2 * BEND;
  let left = 0;
  layers.forEach(([, members], column) => {
    const width = 20 + 8 * Math.max(...members.map((vertex) => vertex.text.length));
    let y = -members.reduce((sum, vertex) => sum + thickness(vertex.id), 0) / 2;
    for (const vertex of members) {
      Object.assign(vertex, { column, width, company: members.length, x: left + width / 2, y: y + thickness(vertex.id) / 2 });
      y += thickness(vertex.id);
    }
    left += width + gap;
  });
  route(bundles, vertices, size);

  const heights = [...[...vertices.values()].map((vertex) => vertex.y), ...edges.map((edge) => edge.middle[1])];
  const top = Math.min(...heights) - size.height / 2 - MARGIN;
  const bottom = Math.max(...heights) + size.height / 2 + MARGIN;
  const right = Math.max(left - gap, ...edges.map((edge) => edge.middle[0] + size.width / 2)) + MARGIN;
  const box = [-MARGIN, top, right + MARGIN, bottom - top];
  return { vertices: [...vertices.values()], edges, box, whole: edges.length === all.length };
}
