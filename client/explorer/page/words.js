// Numbers and ids for a sentence.

export function count(number, one, many = `${one}s`) {
  return `${number.toLocaleString("en")} ${number === 1 ? one : many}`;
}

export function quoted(id) {
  return `“${id}”`;
}
