// Draws a Finding with D3. Its looks are attributes, so that a saved picture has them too.

import { layOut, LINE, VERTEX_HEIGHT } from "./layout.js";

const INK = "#1c2430";
const GREY = "#6b7686";
const BLUE = "#1f5fbf";
const LEAST_SCALE = 0.75; // What would be smaller scrolls instead.

function drawEdges(svg, edges, { columns, graph }) {
  svg.append("marker")
    .attr({ id: "arrow", viewBox: "0 0 10 10", refX: 10, refY: 5, markerWidth: 7, markerHeight: 7, orient: "auto" })
    .append("path").attr({ d: "M0 0 10 5 0 10z", fill: GREY });
  svg.append("g").selectAll("path").data(edges).enter().append("path").attr({
    class: "edge",
    d: (edge) => edge.curve,
    fill: "none",
    stroke: GREY,
    "stroke-width": 1.3,
    "marker-end": graph.undirected ? null : "url(#arrow)",
  });
  const labels = svg.append("g").selectAll("g").data(edges).enter().append("g")
    .attr({ transform: (edge) => `translate(${edge.middle})`, "font-size": 11, fill: INK });
  labels.append("rect").attr({
    x: (edge) => -edge.width / 2,
    y: (edge) => (-edge.label.length * LINE) / 2,
    width: (edge) => edge.width,
    height: (edge) => edge.label.length * LINE,
    fill: "white",
  });
  labels.selectAll("text")
    .data((edge) => edge.label.map((text, i) => ({ text, y: (i - (edge.label.length - 1) / 2) * LINE + 4 })))
    .enter().append("text").attr({ x: 0, y: (line) => line.y }).text((line) => line.text);
  labels.append("title").text((edge) =>
    [edge.type, ...columns.map((name, i) => `${name}: ${edge.values[i] ?? ""}`)].join("\n").trim(),
  );
}

function drawVertices(svg, vertices, finding, onOpen) {
  const isAsked = (vertex) => finding.asked.has(vertex.id);
  const groups = svg.append("g").selectAll("g").data(vertices).enter().append("g")
    .attr({
      class: "vertex",
      transform: (vertex) => `translate(${vertex.x},${vertex.y})`,
      tabindex: 0,
      role: "button",
      "aria-label": (vertex) => vertex.id,
      "aria-expanded": (vertex) => finding.opened.has(vertex.id),
    })
    .on("click", (vertex) => onOpen(vertex.id))
    .on("keydown", (vertex) => {
      if (d3.event.key !== "Enter" && d3.event.key !== " ") return;
      d3.event.preventDefault();
      onOpen(vertex.id);
    });
  groups.append("title").text((vertex) => vertex.id);
  groups.append("rect").attr({
    x: (vertex) => -vertex.width / 2,
    y: -VERTEX_HEIGHT / 2,
    width: (vertex) => vertex.width,
    height: VERTEX_HEIGHT,
    rx: VERTEX_HEIGHT / 2,
    fill: (vertex) => (isAsked(vertex) ? BLUE : finding.opened.has(vertex.id) ? "#cfe0fa" : "#f4f6f9"),
    stroke: BLUE,
  });
  groups.append("text")
    .attr({ y: 4.5, "font-size": 13, fill: (vertex) => (isAsked(vertex) ? "white" : INK) })
    .text((vertex) => vertex.text);
  groups.filter((vertex) => finding.unseen.get(vertex.id)).append("text")
    .attr({ y: VERTEX_HEIGHT, "font-size": 11, fill: BLUE, stroke: "white", "stroke-width": 4, "paint-order": "stroke" })
    .text((vertex) => `+${finding.unseen.get(vertex.id).toLocaleString("en")} more`);
  return groups;
}

export function clear(element) {
  d3.select(element).attr({ width: 0, height: 0 }).selectAll("*").remove();
}

// Scrolls to the vertex `centre`, and returns its element, and whether every edge is drawn.
export function draw(element, finding, centre, onOpen) {
  const { vertices, edges, box, whole } = layOut(finding);
  clear(element);
  const room = element.parentElement;
  const fitting = Math.min(1.15, (room.clientWidth - 2) / box[2], (room.clientHeight - 2) / box[3]);
  const scale = Math.max(LEAST_SCALE, fitting);
  const svg = d3.select(element).attr({
    viewBox: box.join(" "),
    width: box[2] * scale,
    height: box[3] * scale,
    "font-family": "system-ui, sans-serif",
    "text-anchor": "middle",
  });
  drawEdges(svg, edges, finding);
  const central = drawVertices(svg, vertices, finding, onOpen).filter((vertex) => vertex.id === centre).node();
  central?.scrollIntoView({ block: "center", inline: "center" });
  return { central, whole };
}
