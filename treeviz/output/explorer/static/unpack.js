// This reads the columns that pack.py wrote. A record is made only when it is asked for.

export const data = JSON.parse(document.getElementById("data").textContent);
const DIGITS = new Map([...data.digits].map((digit, value) => [digit, value]));

function recordsOf({ fields }) {
  const columns = Object.entries(fields).map(([name, packed]) => [name, unpack(packed)]);
  const read = (at) => {
    const { others, ...own } = Object.fromEntries(columns.map(([name, each]) => [name, each(at)]));
    return { ...others, ...own };
  };
  return Object.assign(read, { count: columns[0][1].count, fields: Object.fromEntries(columns) });
}

function listsOf(packed) {
  const [lengths, items] = [unpack(packed.lengths), unpack(packed.items)];
  const ends = d3.cumsum(d3.range(lengths.count), lengths);
  const read = (at) => d3.range(ends[at] - lengths(at), ends[at]).map(items);
  return Object.assign(read, { count: lengths.count });
}

function valuesOf({ count, width, text, values }) {
  const valueAt = values && (Array.isArray(values) ? (code) => values[code] : unpack(values));
  const read = (at) => {
    let code = 0;
    for (const digit of text.slice(at * width, (at + 1) * width)) {
      code = code * DIGITS.size + DIGITS.get(digit);
    }
    return valueAt ? valueAt(code) : code;
  };
  return Object.assign(read, { count });
}

// Unpacking gives a function from an index to the value there.
export function unpack(packed) {
  if (packed.fields) return recordsOf(packed);
  return packed.lengths ? listsOf(packed) : valuesOf(packed);
}

export const say = (word, n) => data.words[word].replace("{n}", () => n);
