// The explorer's JSON API.

const token = new URLSearchParams(location.search).get("token");

async function call(path, options) {
  const headers = { Authorization: `Bearer ${token}`, "Content-Type": "application/json" };
  const response = await fetch(`api/${path}`, { headers, ...options }).catch((error) => {
    throw options?.signal.aborted ? error : new Error("The explorer does not answer. Is it running?");
  });
  const reply = await response.json();
  if (!response.ok) throw new Error(reply.error);
  return reply;
}

export async function listGraphs() {
  return (await call("graphs")).graphs;
}

// Gives ask(question, body), for one graph.
export function askerOf(graph, signal) {
  return (question, body) =>
    call(`graphs/${encodeURIComponent(graph.name)}/${question}`, {
      method: "POST",
      body: JSON.stringify(body),
      signal,
    });
}
