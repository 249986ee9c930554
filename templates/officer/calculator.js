// The form and its answer. A decision is shown only when it is asked for, and goes as soon as anything is changed.
const byId = (id) => document.getElementById(id);
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const model = JSON.parse(byId("model").textContent);
const words = JSON.parse(byId("words").textContent);
const form = document.querySelector("#calculator form");
const items = model.fields.map((input, at) => {
  const field = byId(`value-${at}`);
  return { ...input, field, choices: all("[type=checkbox]", field.closest(".field")), note: byId(`note-${at}`), madeUp: false };
});

const DAY = 24 * 60 * 60 * 1000;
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

const chosen = ({ choices }) => choices.find(({ checked }) => checked);
const isFilled = (item) => Boolean(chosen(item) || (item.field.options ? item.field.value : item.field.value.trim()));

// A blank is null, and a number that cannot be read is NaN.
function read(item) {
  const { field, unit } = item;
  if (!isFilled(item)) return null;
  if (field.options) return "blank" in field.selectedOptions[0].dataset ? null : field.value.trim().toLowerCase();
  if (chosen(item)) return chosen(item).value ? Number(chosen(item).value) : null;
  if (item.kind === "date") return field.validity.valid ? Date.parse(field.value) / DAY : NaN;
  return readNumber(field.value.trim(), unit);
}

// `judged` holds the band of each input, and `cells` that of each entry.
function work() {
  const { values, hits } = run(model, items.map(read));
  const judged = model.inputs.map((input) => ({ ...input, ...input.bands[hits[input.band][0]], given: values[input.value] }));
  const cells = items.map((item) => judged.find(({ value }) => value === item.value) ?? partCell(item, values[item.value]));
  return { values, hits, judged, cells };
}

// An entry that only a formula reads has no band of its own.
function partCell({ valid, codes }, given) {
  const outside = given !== null && valid && (given < valid[0] || given > valid[1]);
  const state = Number.isNaN(given) ? "unreadable" : codes.includes(given) ? "special" : outside ? "outside" : "range";
  return { state, known: state === "range", given };
}

// The ids of whatever decides in place of the score or rule.
function overriding({ values, hits }) {
  const knockOuts = hits.reason_list.filter((at) => at < model.knock_outs).map((at) => `knock-out-${at}`);
  const ids = values.flags && values.decision === "refer" ? ["unknown", ...knockOuts] : knockOuts;
  return ids.length ? ids : null;
}

// The ids of the printed lines, rule, grade and cut-off that apply. A rule that does not decide is not lit.
function applying(worked) {
  const { values, hits } = worked;
  if ("rule" in values) return overriding(worked) ?? [`rule-${values.rule}`, `leaf-${values.rule}`];
  const lines = model.inputs.flatMap(({ points }, part) => (points in hits ? [`line-${part}-${hits[points][0]}`] : []));
  return [...lines, `grade-${hits.grade[0]}`, ...(overriding(worked) ?? [`band-${values.decision}`])];
}

const write = (number, options) => number.toLocaleString(model.language, options).replace("-", "−");

function note(item, cell) {
  const text = item.field.value;
  if (chosen(item)) return "";
  if (item.kind === "date") return cell.known ? "" : words.date;
  if (cell.state === "unreadable") return words.unreadable;
  if (cell.state === "special") return words.code;
  if (cell.state === "amount") return words.amount;
  if (typeof cell.given !== "number") return "";
  return [reading(cell, text), cell.known ? "" : `${words.valid}: ${item.valid_values}`].filter(Boolean).join(". ");
}

// "1.500" is a number in both languages, so the reading taken is shown beside the field.
function reading(cell, text) {
  if (text.includes(model.group)) return `${words.read} ${write(cell.given, { useGrouping: false, maximumSignificantDigits: 15 })}`;
  return /^\D*[1-9]\d{0,2}[.,]\d{3}\D*$/.test(text) ? words.fraction : "";
}

const plain = (number) => write(number, { maximumSignificantDigits: 15 });
const withUnit = ({ label, unit }) => (unit ? `${label} (${unit})` : label);
const workedOut = ({ state, given }) => (["blank", "derived"].includes(state) ? words.states[state] : plain(given));

function showResult(worked) {
  const answer = worked.values;
  const listed = (title, names) => (names.length ? `${title}: ${names.join("; ")}` : "");
  const flags = worked.judged.filter(({ known }) => !known).map(({ label, state }) => `${label} (${words.states[state]})`);
  const blanks = items.filter((item) => read(item) === null).map(({ label }) => label);
  const results = worked.judged.filter(({ formula }) => formula).map((input) => `${withUnit(input)}: ${workedOut(input)}`);
  const terms = (answer[model.offer] ?? null) === null ? [] : new Map(model.terms).get(answer.grade);
  const overruled = overriding(worked);
  byId("result-decision").className = `tag ${answer.decision}`;
  byId("result-decision").textContent = words.decisions[answer.decision];
  byId("result-number").textContent = write(answer.score ?? answer.rule);
  byId("result-overridden").textContent = overruled ? words.overriding[byId(overruled[0]).closest("section").id] : "";
  byId("result-terms").textContent = listed(words.terms[answer.decision], terms.map((term) => term.join(" ")));
  byId("result-formulas").textContent = results.join("; ");
  byId("result-grade").textContent = answer.grade;
  byId("result-risk").textContent = write(answer.probability_bad, { style: "percent", minimumFractionDigits: 2 });
  byId("result-reasons").replaceChildren(...answer.reason_list.map((textContent) => Object.assign(document.createElement("li"), { textContent })));
  byId("result-flags").textContent = listed(words.unknown, flags);
  byId("result-blanks").textContent = listed(words.blanks, blanks);
  for (const notice of all(".made-up")) notice.hidden = !items.some(({ madeUp }) => madeUp);
  byId("result").hidden = byId("print").hidden = false;
}

function markPaper(worked) {
  const answer = worked.values;
  for (const id of applying(worked)) byId(id).classList.add("lit");
  if ("rule" in answer) {
    byId("result-link").hash = overriding(worked)?.[0] ?? `rule-${answer.rule}`;
    const frame = document.querySelector("#diagram .scroll");
    frame.scrollLeft = frame.scrollWidth; // the rules stand in the diagram's last column
  } else {
    model.inputs.forEach(({ points }, part) => points in answer && (byId(`points-${part}`).textContent = write(answer[points])));
    byId("total").textContent = write(answer.score);
  }
}

function shownValue(item, { given }) {
  if (item.field.options) return item.field.selectedOptions[0].textContent;
  if (chosen(item)) return chosen(item).parentElement.textContent;
  return item.kind === "date" || Number.isNaN(given) ? item.field.value : plain(given);
}

function copied(element) {
  const copy = element.cloneNode(true);
  for (const each of [copy, ...all("[id]", copy)]) each.removeAttribute("id");
  return copy;
}

function fillRecord(worked) {
  const { values, hits, judged, cells } = worked;
  const row = (label, value, part) => {
    const tr = byId("record-row").content.firstElementChild.cloneNode(true);
    const { points, known } = judged[part] ?? {};
    const texts = [label, value];
    if (points in hits) {
      const line = byId(`line-${part}-${hits[points][0]}`).cells[0].textContent.replace("†", "");
      texts.push(known ? line : words.unknown, write(values[points]));
    }
    texts.forEach((text, at) => (tr.cells[at].textContent = text));
    return tr;
  };
  byId("record-rows").replaceChildren(
    ...items.map((item, at) => row(withUnit(item), shownValue(item, cells[at]), judged.indexOf(cells[at]))),
    ...judged.flatMap((input, part) => (input.formula ? [row(`${withUnit(input)} = ${input.formula}`, workedOut(input), part)] : [])),
  );
  if ("score" in values) byId("record-total").textContent = write(values.score);
  const deciding = "rule" in values && !overriding(worked) ? all(`#rule-${values.rule} .clauses`) : [];
  byId("record-rule").replaceChildren(...deciding.map(copied));
  byId("record-outcome").replaceChildren(copied(byId("outcome")));
}

// Takes any decision away, and says what is wrong with the entries or still missing.
function review(insist = false) {
  const { cells } = work();
  for (const lit of all(".lit")) lit.classList.remove("lit");
  for (const box of all(".box[id]")) box.textContent = "";
  byId("result").hidden = byId("print").hidden = true;
  items.forEach((item, at) => {
    const filled = isFilled(item);
    item.note.textContent = filled ? note(item, cells[at]) : insist ? words.needed : "";
    item.field.setAttribute("aria-invalid", filled ? ["unreadable", "amount", "outside", "fraction"].includes(cells[at].state) : insist);
    for (const choice of item.choices) choice.tabIndex = filled && !choice.checked ? -1 : 0; // Tab goes on to the next item
  });
  const left = items.filter((item) => !isFilled(item));
  byId("prompt").textContent = left.length ? `${words.left}: ${left.length}` : "";
  if (byId("fill")) byId("fill").disabled = left.length < items.length;
  return left;
}

function decide() {
  const [missing] = review(true);
  if (missing) return missing.field.focus();
  const worked = work();
  showResult(worked);
  markPaper(worked);
}

function decideAndLook() {
  decide();
  if (byId("result").hidden) return;
  byId("next").scrollIntoView({ block: "nearest" });
  byId("result").focus();
}

const itemOf = (control) => items.find(({ field }) => field.closest(".field").contains(control));

// An item has an amount or one choice, never both.
function changed({ target }) {
  const item = itemOf(target);
  if (target.checked) item.field.value = "";
  for (const choice of item.choices) choice.checked &&= choice === target;
  item.madeUp = false;
  review();
}

function enterExample(item) {
  const { field, choices } = item;
  const text = field.dataset.example;
  const choice = choices.find(({ value }) => (text ? value && Number(value) === readNumber(text, "") : !value));
  if (choice) choice.checked = true;
  else field.value = text || field.querySelector("[data-blank]").value;
  item.madeUp = true;
}

form.addEventListener("input", changed);
form.addEventListener("submit", (event) => {
  event.preventDefault();
  decideAndLook();
});
form.addEventListener("keydown", (event) => {
  const item = itemOf(event.target);
  if (event.key !== "Enter" || !item) return;
  event.preventDefault();
  const next = items[items.indexOf(item) + 1];
  if (!next) return decideAndLook();
  next.field.focus();
  next.field.select?.();
});
for (const sign of all(".sign", form)) {
  sign.addEventListener("click", () => {
    const { field } = itemOf(sign);
    field.value = /^[-−]/.test(field.value) ? field.value.slice(1) : `-${field.value}`;
    changed({ target: field });
    field.focus();
  });
}
byId("next").addEventListener("click", () => {
  form.reset();
  for (const item of items) item.madeUp = false;
  review();
  items[0].field.focus();
});
byId("fill")?.addEventListener("click", () => {
  items.forEach(enterExample);
  decideAndLook();
});
byId("print").addEventListener("click", () => {
  fillRecord(work());
  document.body.classList.add("recording");
  print();
});
addEventListener("afterprint", () => document.body.classList.remove("recording"));
if (items.length) review();
byId("calculator").hidden = !items.length;
