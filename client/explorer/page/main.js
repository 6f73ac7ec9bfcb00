// The address says what is shown, so that a link, and the browser's Back, bring the same view.

import { askerOf, listGraphs } from "./api.js";
import { clear, draw } from "./drawing.js";
import { form, readFields, setUpForm, writeFields } from "./form.js";
import { MOST_EDGES } from "./layout.js";
import { answer, canOpen, open } from "./questions.js";
import { asPng, download } from "./save.js";
import { asCsv, showTable } from "./table.js";
import { quoted } from "./words.js";

const [main, status, svg, table, saveTable, savePicture] =
  ["main", "#status", "#canvas svg", "#edges table", "#save-table", "#save-picture"].map((s) => document.querySelector(s));

let graphs = new Map();
let finding = null;
let underWay = new AbortController();

function fieldsInAddress() {
  return new URLSearchParams(location.hash.slice(1));
}

function say(text, failed = false) {
  status.textContent = text;
  status.classList.toggle("failed", failed);
  main.ariaBusy = false;
}

function show(found, centre) {
  finding = found;
  saveTable.disabled = savePicture.disabled = !finding;
  showTable(table, finding);
  if (!finding) return clear(svg);
  const { central, whole } = draw(svg, finding, centre, openVertex);
  const cut = whole ? [] : [`The drawing has only the first ${MOST_EDGES} edges.`];
  say([...finding.notes, ...cut, "Choose a vertex to add its neighbours."].join(" "));
  return central;
}

// Runs work(signal) in place of any that is under way.
async function run(work) {
  underWay.abort();
  const { signal } = (underWay = new AbortController());
  say("Searching…");
  main.ariaBusy = true;
  try {
    await work(signal);
  } catch (error) {
    if (signal.aborted) return;
    show(null);
    say(error.message, true);
  }
}

function openVertex(vertex) {
  if (!canOpen(finding, vertex) || main.ariaBusy === "true") return;
  const fields = fieldsInAddress();
  fields.append("open", vertex);
  history.pushState(null, "", `#${fields}`);
  run(async (signal) => {
    finding.notes = [];
    await open(askerOf(finding.graph, signal), finding, vertex, fields);
    show(finding, vertex)?.focus();
  });
}

async function followAddress(signal) {
  const fields = fieldsInAddress();
  const name = fields.get("graph") ?? [...graphs.keys()][0];
  const graph = graphs.get(name);
  if (!graph) throw new Error(name ? `The server has no graph ${quoted(name)}.` : "The server has no graphs yet.");
  writeFields(fields, graph);
  if (!fields.has("from")) {
    show(null);
    return say("Type a vertex, and press Enter.");
  }
  const found = await answer(askerOf(graph, signal), graph, fields);
  show(found, fields.getAll("open").at(-1) ?? [...found.asked][0]);
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  history.pushState(null, "", `#${readFields()}`);
  run(followAddress);
});
addEventListener("popstate", () => run(followAddress));
saveTable.addEventListener("click", () =>
  download(asCsv(finding), `${finding.graph.name}-${finding.partial ? "some-" : ""}edges.csv`),
);
savePicture.addEventListener("click", async () => download(await asPng(svg), `${finding.graph.name}.png`));

run(async (signal) => {
  graphs = new Map((await listGraphs()).map((graph) => [graph.name, graph]));
  setUpForm(graphs);
  await followAddress(signal);
});
