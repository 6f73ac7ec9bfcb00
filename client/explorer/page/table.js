// The edges of a Finding as rows, on the page and in CSV.

const MOST_SHOWN = 500;

function tableOf({ edges, columns, graph }) {
  const own = ["source", "target"];
  if (edges.some((edge) => edge.path)) own.unshift("path", "hop");
  if (graph.edge_types.length) own.push("type");
  const rows = edges.map((edge) => [...own.map((name) => edge[name]), ...edge.values]);
  return { header: [...own, ...columns], rows };
}

export function showTable(element, finding) {
  element.replaceChildren();
  if (!finding?.edges.length) return;
  const { header, rows } = tableOf(finding);
  const table = d3.select(element);
  if (rows.length > MOST_SHOWN) {
    table.append("caption").text(`The first ${MOST_SHOWN} of ${rows.length} rows. The CSV file has them all.`);
  }
  table.append("thead").append("tr").selectAll("th").data(header).enter().append("th").text(String);
  table.append("tbody").selectAll("tr").data(rows.slice(0, MOST_SHOWN)).enter().append("tr")
    .classed("starts", (_, i) => finding.edges[i].hop === 1)
    .selectAll("td").data((row) => row).enter().append("td").text((value) => value ?? "");
}

// As in the command's files, text that a spreadsheet would run gets an apostrophe before it.
function csvField(value) {
  if (typeof value !== "string") return value ?? "";
  const text = /^[' ]*([=+@\t\r]|-(?!\d*$))/.test(value) ? `'${value}` : value;
  return /^[\w.:-]*$/.test(text) ? text : `"${text.replaceAll('"', '""')}"`;
}

export function asCsv(finding) {
  const { header, rows } = tableOf(finding);
  const lines = [header, ...rows].map((row) => `${row.map(csvField).join(",")}\n`);
  // The mark tells a spreadsheet that this is UTF-8.
  return new Blob(["\ufeff", ...lines], { type: "text/csv" });
}
