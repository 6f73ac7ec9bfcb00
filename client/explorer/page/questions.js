// From the form's fields to a Finding.

import { Finding } from "./finding.js";
import { count, quoted } from "./words.js";

export const USUAL_DEPTH = 6; // Of all paths.
const MOST_PATHS = 1000;
const MOST_TURNED_PATHS = 100; // Each of their edges takes a call.
const NEIGHBOURS = [15, 60, 240, 960]; // On each side, as a vertex is opened again and again.
const MOST_PARALLEL_EDGES = 20;

function conditionsIn(fields) {
  return (fields.get("where") ?? "").split("\n").filter((line) => line.trim());
}

// Gives the id as the graph has it. One that was pasted with blanks around it is found too.
async function findVertex(ask, graph, typed) {
  const ids = [...new Set([typed, typed.trim()])].filter(Boolean);
  const { status } = await ask("reach", { sources: ids, targets: ids });
  const found = ids.find((_, i) => status[i] !== "unknown_vertex");
  if (found === undefined) throw new Error(`${graph.name} has no vertex ${quoted(typed)}.`);
  return found;
}

async function openSide(ask, finding, vertex, direction, where) {
  const search = { source: vertex, max_depth: 1, direction, where };
  const [all, some] = await Promise.all([
    ask("bfs", { ...search, distances: false }),
    ask("bfs", { ...search, max_results: NEIGHBOURS[finding.opened.get(vertex) ?? 0] + 1 }),
  ]);
  const shown = some.vertices.slice(1).map(String);
  const between = async (other) => {
    const [source, target] = direction === "in" ? [other, vertex] : [vertex, other];
    const joins = (edge) =>
      (edge.source === source && edge.target === target) ||
      (finding.graph.undirected && edge.source === target && edge.target === source);
    if (finding.edges.some((edge) => !edge.path && joins(edge))) return [];
    const bounds = { max_depth: 1, max_results: MOST_PARALLEL_EDGES };
    const reply = await ask("paths", { source, target, where, columns: finding.columns, ...bounds });
    if (reply.truncated) {
      finding.truncated = true;

      finding.notes.push(
        `Only ${MOST_PARALLEL_EDGES} of the edges from ${quoted(source)} to ${quoted(target)} are shown.`,
      );
    }
    return finding.pathsIn(reply).flat();
  };
  const edges = await Promise.all([...shown, vertex].map(between));
  const onPaths = new Set(finding.edges.map((edge) => finding.keyOf(edge)));
  finding.edges.push(...edges.flat().filter((edge) => !onPaths.has(finding.keyOf(edge))));
  const layer = finding.layers.get(vertex) + (direction === "in" ? -1 : 1);
  for (const other of shown) finding.place(other, layer);
  return { total: all.reached - 1, shown: shown.length };
}

export function canOpen(finding, vertex) {
  const times = finding.opened.get(vertex);
  return finding.layers.has(vertex) && (!times || (times < NEIGHBOURS.length && finding.unseen.get(vertex) > 0));
}

// Adds a vertex's neighbours. Of a hub's, it adds a few and counts the rest.
export async function open(ask, finding, vertex, fields) {
  const where = conditionsIn(fields);
  const out = await openSide(ask, finding, vertex, "out", where);
  const into = finding.graph.undirected
    ? { total: 0, shown: 0 }
    : await openSide(ask, finding, vertex, "in", where);
  const unseen = out.total - out.shown + into.total - into.shown;
  const sizes = finding.graph.undirected
    ? `has ${count(out.total, "neighbour")}`
    : `has edges from ${count(into.total, "vertex", "vertices")} and to ${count(out.total, "vertex", "vertices")}`;
  finding.opened.set(vertex, (finding.opened.get(vertex) ?? 0) + 1);
  finding.unseen.set(vertex, unseen);
  const more = canOpen(finding, vertex) ? "choose it again for more, or " : "";
  const advice = unseen ? ` ${out.shown + into.shown} are shown: ${more}narrow them with a condition.` : "";

  finding.notes.push(`${quoted(vertex)} ${sizes}${where.length ? ", under these conditions" : ""}.${advice}`);
}

// A vertex stands at the latest hop that any path has it at, and the target after them all.
function addPaths(finding, paths, target) {
  paths.forEach((edges, path) =>
    edges.forEach((edge, hop) => {
      finding.edges.push({ ...edge, path: path + 1, hop: hop + 1 });
      finding.layers.set(edge.source, Math.max(finding.layers.get(edge.source) ?? 0, hop));
    }),
  );
  finding.place(target, Math.max(1, ...paths.map((edges) => edges.length)));
}

// A path does not say which way it crossed an edge. This turns round those that point backwards.
async function orient(ask, finding) {
  const pairs = new Map(finding.edges.map(({ source, target }) => [JSON.stringify([source, target]), { source, target }]));
  const replies = await Promise.all(
    [...pairs.values()].map((ends) => ask("paths", { ...ends, max_depth: 1, columns: finding.columns })),
  );
  const forward = new Set(replies.flatMap((reply) => finding.pathsIn(reply).flat()).map((edge) => finding.keyOf(edge)));
  if (replies.some((reply) => reply.truncated)) throw new Error("Too many parallel edges to follow either way.");
  for (const edge of finding.edges) {
    if (!forward.has(finding.keyOf(edge))) [edge.source, edge.target] = [edge.target, edge.source];
  }
}

async function findPaths(ask, finding, source, target, fields) {
  const number = (name) => (fields.get(name) ? Number(fields.get(name)) : null);
  const rules = {
    where: conditionsIn(fields),
    ordered_by: fields.get("order") || null,
    pattern: fields.get("pattern") || null,
    direction: fields.get("both") ? "both" : "out",
    max_depth: number("depth"),
    max_degree: number("degree"),
    columns: finding.columns,
  };
  const mayTurn = !finding.graph.undirected && (fields.get("both") || rules.pattern?.includes("^"));
  let reply, summary;
  if (fields.get("ask") === "all") {
    rules.max_depth ??= USUAL_DEPTH;
    reply = await ask("paths", { source, target, max_results: mayTurn ? MOST_TURNED_PATHS : MOST_PATHS, ...rules });
    finding.truncated = reply.truncated;
    const found = count(reply.paths.length, source === target ? "cycle" : "path");
    summary = reply.truncated ? `There may be more than these, the shortest ${found}` : found;
  } else {
    const cost = fields.get("cost") || null;
    reply = await ask("reach", { sources: source, targets: target, paths: true, cost, ...rules });
    summary = reply.reachable[0] ? `A path of ${count(reply.hops[0], "hop")}` : "No path";
    if (cost && reply.reachable[0]) summary += `, whose ${cost} adds up to ${Number(reply.costs[0].toPrecision(15))},`;
    reply.paths = reply.paths.filter(Boolean);
  }
  const ends = source === target ? `through ${quoted(source)}` : `from ${quoted(source)} to ${quoted(target)}`;
  const within = rules.max_depth ? ` within ${count(rules.max_depth, "hop")}` : "";
  finding.notes.push(`${summary} ${ends}${within}.`);
  addPaths(finding, finding.pathsIn(reply), target);
  if (mayTurn) await orient(ask, finding);
}

export async function answer(ask, graph, fields) {
  const finding = new Finding(graph);
  const source = await findVertex(ask, graph, fields.get("from"));
  finding.place(source, 0);
  finding.asked.add(source);
  if (fields.has("to")) {
    const target = await findVertex(ask, graph, fields.get("to"));
    finding.asked.add(target);
    await findPaths(ask, finding, source, target, fields);
  } else {
    await open(ask, finding, source, fields);
  }
  for (const vertex of fields.getAll("open")) {
    if (canOpen(finding, vertex)) await open(ask, finding, vertex, fields);
  }
  return finding;
}
