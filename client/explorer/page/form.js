// The form, whose fields are also the part of the address after #.

import { USUAL_DEPTH } from "./questions.js";

export const form = document.querySelector("#question");
const inputs = form.elements;

function offer(select, first, names) {
  const chosen = select.value;
  select.replaceChildren(...(first ? [new Option(first, "")] : []), ...names.map((name) => new Option(name, name)));
  if (names.includes(chosen)) select.value = chosen;
}

function showFacts(graph) {
  const listed = (kinds) => Object.entries(kinds).map(([name, kind]) => `${name} (${kind})`).join(", ");
  const columns = { ...(graph.weighted && { weight: "float64" }), ...graph.edge_columns };
  const facts = {
    Vertices: graph.vertices.toLocaleString("en"),
    Edges: `${graph.edges.toLocaleString("en")}, ${graph.undirected ? "undirected" : "directed"}`,
    Types: graph.edge_types.slice(0, 200).join(", "),
    Columns: listed(columns),
    "Of vertices": listed(graph.vertex_columns),
  };
  const list = d3.select("#facts").text("");
  for (const [term, text] of Object.entries(facts).filter(([, text]) => text)) {
    list.append("dt").text(term);
    list.append("dd").text(text);
  }
  const namesOf = (...kinds) => Object.keys(columns).filter((name) => kinds.includes(columns[name]));
  offer(inputs.order, "any order", namesOf("timestamp", "int64", "float64"));
  offer(inputs.cost, "hops", namesOf("int64", "float64"));
}

// Shows only what the question takes. What is hidden is not among the fields.
function showInputs() {
  for (const part of form.querySelectorAll("[data-for]")) {
    part.hidden = !part.dataset.for.split(" ").includes(inputs.ask.value);
  }
  for (const input of inputs) input.disabled = input.closest("[hidden]") !== null;
  inputs.depth.placeholder = inputs.ask.value === "all" ? USUAL_DEPTH : "any";
}

export function setUpForm(graphs) {
  offer(inputs.graph, "", [...graphs.keys()]);
  inputs.graph.addEventListener("change", () => showFacts(graphs.get(inputs.graph.value)));
  inputs.ask.addEventListener("change", showInputs);
}

export function readFields() {
  return new URLSearchParams([...new FormData(form)].filter(([, value]) => value !== ""));
}

export function writeFields(fields, graph) {
  inputs.graph.value = graph.name;
  showFacts(graph);
  for (const name of ["from", "to", "where", "order", "cost", "depth", "degree", "pattern"]) {
    inputs[name].value = fields.get(name) ?? "";
  }
  inputs.ask.value = fields.get("ask") ?? "neighbours";
  inputs.both.checked = fields.has("both");
  showInputs();
}
