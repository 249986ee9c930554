// Applies the model's JSON as `score` does: a knock-out declines, an unknown value refers, then the score or rule decides.
// A range holds its low end and not its high end, and never a special code. Only a knock-out reads an unknown number as given.
const byId = (id) => document.getElementById(id);
const model = JSON.parse(byId("model").textContent);
const words = JSON.parse(byId("words").textContent);
const fields = model.inputs.map((input, at) => byId(`value-${at}`));
const MOST_REASONS = 4;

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

function read(input, text) {
  if (input.kind === "category" && text) {
    const known = input.levels.includes(text);
    return { state: known ? "level" : "unseen", value: text, known };
  }
  if (!text.trim()) return { state: "blank", known: input.blank_seen };
  const value = readNumber(text.trim(), input.unit);
  if (!Number.isFinite(value)) return { state: "unreadable", known: false };
  const special = input.specials.find(({ code }) => code === value);
  if (special) return { state: "special", value, known: special.seen };
  const state = numberState(input, value);
  return { state, value, known: state === "range" };
}

function numberState({ numbers_seen, valid, is_count }, value) {
  if (!numbers_seen) return "amount";
  if (valid && (value < valid[0] || value > valid[1])) return "outside";
  return is_count && !Number.isInteger(value) ? "fraction" : "range";
}

function holds(when, { state, value, known }, asGiven) {
  if (when.unknown && !known) return true;
  if (state === "blank") return Boolean(when.blank);
  if (state === "special") return (when.codes ?? []).includes(value);
  if (typeof value !== "number") return (when.levels ?? []).includes(value);
  return (known || asGiven) && Boolean(when.range) && (when.range.low ?? -Infinity) <= value && value < (when.range.high ?? Infinity);
}

function byCard(meets) {
  const lines = model.characteristics.map((part) => part.findIndex((line) => meets(line.when)));
  const points = lines.map((line, part) => model.characteristics[part][line].points);
  const score = points.reduce((sum, more) => sum + more, model.base);
  const decision = score >= model.cutoffs.approve_from ? "approve" : score >= model.cutoffs.refer_from ? "refer" : "decline";
  const grade = model.grades.findIndex(({ from_score }) => score >= (from_score ?? -Infinity));
  return {
    number: score,
    decision,
    grade: model.grades[grade].name,
    risk: 1 / (1 + Math.exp((score - model.scale.even) / model.scale.factor)),
    points,
    lit: [...lines.map((line, part) => `line-${part}-${line}`), `grade-${grade}`],
    deciding: [`band-${decision}`],
  };
}

function byRule(meets) {
  const number = model.rules.findIndex((rule) => rule.when.every(meets)) + 1;
  return { ...model.rules[number - 1], number, lit: [`rule-${number}`, `leaf-${number}`], deciding: [] };
}

function decide(cells) {
  const cellOf = (when) => cells[model.inputs.findIndex(({ name }) => name === when.column)];
  const meets = (when) => holds(when, cellOf(when), false);
  const merit = model.rules ? byRule(meets) : byCard(meets);
  const knockOuts = model.knock_outs.filter(({ when }) => when.every((part) => holds(part, cellOf(part), true)));
  const unknown = model.inputs.filter((input, at) => !cells[at].known);
  const met = model.reasons.filter(({ rule, when }) => (rule ?? merit.number) === merit.number && when.every(meets));
  const first = met.filter(({ reserve }) => !reserve);
  const reasons = [
    ...knockOuts.map(({ reason }) => reason),
    ...(knockOuts.length ? [] : unknown.map((input) => input.unknown_reason)),
    ...(unknown.length || merit.decision === "approve" ? [] : (first.length ? first : met).map(({ text }) => text)),
  ];
  const overriding = knockOuts.map((knockOut) => `knock-out-${model.knock_outs.indexOf(knockOut)}`);
  return {
    ...merit,
    decision: knockOuts.length ? "decline" : unknown.length ? "refer" : merit.decision,
    reasons: reasons.slice(0, MOST_REASONS),
    lit: [...merit.lit, ...(knockOuts.length ? overriding : unknown.length ? ["unknown"] : merit.deciding)],
  };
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

function show(cells, answer) {
  const listed = (title, items) => (items.length ? `${title}: ${items.join("; ")}` : "");
  const items = model.inputs.map(({ label }, at) => ({ label, ...cells[at] }));
  const flags = items.filter(({ known }) => !known).map(({ label, state }) => `${label} (${words.states[state]})`);
  const blanks = items.filter(({ known, state }) => known && state === "blank").map(({ label }) => label);
  byId("result-decision").className = `tag ${answer.decision}`;
  byId("result-decision").textContent = words.decisions[answer.decision];
  byId("result-number").textContent = write(answer.number);
  byId("result-grade").textContent = answer.grade;
  byId("result-risk").textContent = write(answer.risk, { style: "percent", minimumFractionDigits: 2 });
  byId("result-reasons").replaceChildren(...answer.reasons.map((textContent) => Object.assign(document.createElement("li"), { textContent })));
  byId("result-flags").textContent = listed(words.unknown, flags);
  byId("result-blanks").textContent = listed(words.blanks, blanks);
  for (const id of answer.lit) byId(id).classList.add("lit");
  if (model.rules) {
    byId("result-link").hash = `rule-${answer.number}`;
  } else {
    answer.points.forEach((points, part) => (byId(`points-${part}`).textContent = write(points)));
    byId("total").textContent = write(answer.number);
  }
}

function update(started = true) {
  const cells = model.inputs.map((input, at) => read(input, started ? fields[at].value : ""));
  for (const lit of document.querySelectorAll(".lit")) lit.classList.remove("lit");
  for (const box of document.querySelectorAll(".box[id]")) box.textContent = "";
  cells.forEach((cell, at) => {
    byId(`note-${at}`).textContent = note(model.inputs[at], cell, fields[at].value);
    fields[at].setAttribute("aria-invalid", ["unreadable", "amount", "outside", "fraction"].includes(cell.state));
  });
  byId("prompt").hidden = started;
  byId("result").hidden = !started;
  if (started) show(cells, decide(cells));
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
