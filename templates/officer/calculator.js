// Runs the model's program, the same steps that the SQL, PMML, DMN and workbook exports print, and shows the working.
const byId = (id) => document.getElementById(id);
const model = JSON.parse(byId("model").textContent);
const words = JSON.parse(byId("words").textContent);
const fields = model.inputs.map((input, at) => byId(`value-${at}`));

// Thousands are grouped in threes or not at all, so that the other language's decimal mark is refused, not dropped.
const NUMBER = new RegExp(
  `^[+-]?(?=[${model.decimal}]?\\d)(\\d*|[1-9]\\d{0,2}([${model.group}\\s]\\d{3})+)([${model.decimal}]\\d*)?$`,
);

function readNumber(text, unit) {
  const bare = text.startsWith(unit) ? text.slice(unit.length) : text.endsWith(unit) ? text.slice(0, -unit.length) : text;
  const plain = bare.trim().replace("−", "-");
  if (!NUMBER.test(plain)) return NaN;
  return Number(plain.replaceAll(model.group, "").replace(/\s/g, "").replace(model.decimal, "."));
}

// A blank is null, and a number that cannot be read is NaN.
function read(input, text) {
  if (input.kind === "category") return text ? text.trim().toLowerCase() : null;
  return text.trim() ? readNumber(text.trim(), input.unit) : null;
}

const TESTS = {
  missing: (value) => value === null,
  unreadable: (value) => !Number.isFinite(value),
  fraction: (value) => !Number.isInteger(value),
  in: (value, values) => values.includes(value),
  "<": (value, [end]) => value < end,
  "<=": (value, [end]) => value <= end,
  ">": (value, [end]) => value > end,
  ">=": (value, [end]) => value >= end,
};

// Each step's value by its name, and the positions of its rows that hold.
function run(given) {
  const values = Object.fromEntries(model.inputs.map((input, at) => [input.value, given[at]]));
  const hits = {};
  const holds = ({ tests }) => tests.every((test) => TESTS[test.operator](values[test.step], test.values));
  for (const { kind, name, rows, parts, ...step } of model.steps) {
    hits[name] = rows?.flatMap((row, at) => (holds(row) ? [at] : []));
    if (kind === "DecisionTable") values[name] = rows[hits[name][0]].then;
    if (kind === "Sum") values[name] = parts.reduce((sum, part) => sum + values[part], step.start);
    if (kind === "Logistic") values[name] = 1 / (1 + Math.exp((values[step.score] - step.even) / step.factor));
    if (kind === "Join") values[name] = parts.map((part) => values[part]).join("").slice(2) || null;
    if (kind === "Picks") values[name] = hits[name].slice(0, step.names.length).map((at) => rows[at].then);
  }
  return { values, hits };
}

// The ids of the printed lines, rule, grade and cut-off that apply.
function applying({ values, hits }) {
  const knockOuts = hits.reason_list.filter((at) => at < model.knock_outs).map((at) => `knock-out-${at}`);
  const overriding = knockOuts.length ? knockOuts : values.flags ? ["unknown"] : null;
  if ("rule" in values) return [`rule-${values.rule}`, `leaf-${values.rule}`, ...(overriding ?? [])];
  const lines = model.inputs.flatMap(({ points }, part) => (points in hits ? [`line-${part}-${hits[points][0]}`] : []));
  return [...lines, `grade-${hits.grade[0]}`, ...(overriding ?? [`band-${values.decision}`])];
}

const write = (number, options) => number.toLocaleString(model.language, options).replace("-", "−");

function note(input, cell, text) {
  if (cell.state === "unreadable") return words.unreadable;
  if (cell.state === "special") return words.code;
  if (cell.state === "amount") return words.amount;
  if (typeof cell.value !== "number") return "";
  return [reading(cell, text), cell.known ? "" : `${words.valid}: ${input.valid_values}`].filter(Boolean).join(". ");
}

// "1.500" is a number in both languages, so the reading taken is shown beside the field.
function reading(cell, text) {
  if (text.includes(model.group)) return `${words.read} ${write(cell.value, { useGrouping: false, maximumSignificantDigits: 15 })}`;
  return /^\D*[1-9]\d{0,2}[.,]\d{3}\D*$/.test(text) ? words.fraction : "";
}

function show(cells, ran) {
  const answer = ran.values;
  const listed = (title, items) => (items.length ? `${title}: ${items.join("; ")}` : "");
  const items = model.inputs.map(({ label }, at) => ({ label, ...cells[at] }));
  const flags = items.filter(({ known }) => !known).map(({ label, state }) => `${label} (${words.states[state]})`);
  const blanks = items.filter(({ known, state }) => known && state === "blank").map(({ label }) => label);
  byId("result-decision").className = `tag ${answer.decision}`;
  byId("result-decision").textContent = words.decisions[answer.decision];
  byId("result-number").textContent = write(answer.score ?? answer.rule);
  byId("result-grade").textContent = answer.grade;
  byId("result-risk").textContent = write(answer.probability_bad, { style: "percent", minimumFractionDigits: 2 });
  byId("result-reasons").replaceChildren(...answer.reason_list.map((textContent) => Object.assign(document.createElement("li"), { textContent })));
  byId("result-flags").textContent = listed(words.unknown, flags);
  byId("result-blanks").textContent = listed(words.blanks, blanks);
  for (const id of applying(ran)) byId(id).classList.add("lit");
  if ("rule" in answer) {
    byId("result-link").hash = `rule-${answer.rule}`;
  } else {
    model.inputs.forEach(({ points }, part) => points in answer && (byId(`points-${part}`).textContent = write(answer[points])));
    byId("total").textContent = write(answer.score);
  }
}

function update(started = true) {
  const given = model.inputs.map((input, at) => read(input, started ? fields[at].value : ""));
  const ran = run(given);
  const cells = model.inputs.map((input, at) => ({ ...input.bands[ran.hits[input.band][0]], value: given[at] }));
  for (const lit of document.querySelectorAll(".lit")) lit.classList.remove("lit");
  for (const box of document.querySelectorAll(".box[id]")) box.textContent = "";
  cells.forEach((cell, at) => {
    byId(`note-${at}`).textContent = note(model.inputs[at], cell, fields[at].value);
    fields[at].setAttribute("aria-invalid", ["unreadable", "amount", "outside", "fraction"].includes(cell.state));
  });
  byId("prompt").hidden = started;
  byId("result").hidden = !started;
  if (started) show(cells, ran);
}

const form = document.querySelector("#calculator form");
form.addEventListener("input", () => update());
form.addEventListener("reset", () => update(false));
form.addEventListener("submit", (event) => event.preventDefault());
byId("fill")?.addEventListener("click", () => {
  for (const field of fields) field.value = field.dataset.example;
  update();
});
byId("calculator").hidden = !fields.length;
