// The form and its answer. A decision is shown only when it is asked for, and goes as soon as anything is changed.
const byId = (id) => document.getElementById(id);
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const model = JSON.parse(byId("model").textContent);
const words = JSON.parse(byId("words").textContent);
const form = document.querySelector("#calculator form");
const items = model.inputs.map((input, at) => {
  const field = byId(`value-${at}`);
  return { ...input, field, choices: all("[type=checkbox]", field.closest(".field")), note: byId(`note-${at}`), madeUp: false };
});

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
  return readNumber(field.value.trim(), unit);
}

function work() {
  const given = items.map(read);
  const ran = run(model, given);
  return { ...ran, cells: items.map((item, at) => ({ ...item.bands[ran.hits[item.band][0]], value: given[at] })) };
}

// The ids of whatever decides in place of the score or rule.
function overriding({ values, hits }) {
  const knockOuts = hits.reason_list.filter((at) => at < model.knock_outs).map((at) => `knock-out-${at}`);
  return knockOuts.length ? knockOuts : values.flags ? ["unknown"] : null;
}

// The ids of the printed lines, rule, grade and cut-off that apply. A rule that does not decide is not lit.
function applying(worked) {
  const { values, hits } = worked;
  if ("rule" in values) return overriding(worked) ?? [`rule-${values.rule}`, `leaf-${values.rule}`];
  const lines = items.flatMap(({ points }, part) => (points in hits ? [`line-${part}-${hits[points][0]}`] : []));
  return [...lines, `grade-${hits.grade[0]}`, ...(overriding(worked) ?? [`band-${values.decision}`])];
}

const write = (number, options) => number.toLocaleString(model.language, options).replace("-", "−");

function note(item, cell) {
  const text = item.field.value;
  if (chosen(item)) return "";
  if (cell.state === "unreadable") return words.unreadable;
  if (cell.state === "special") return words.code;
  if (cell.state === "amount") return words.amount;
  if (typeof cell.value !== "number") return "";
  return [reading(cell, text), cell.known ? "" : `${words.valid}: ${item.valid_values}`].filter(Boolean).join(". ");
}

// "1.500" is a number in both languages, so the reading taken is shown beside the field.
function reading(cell, text) {
  if (text.includes(model.group)) return `${words.read} ${write(cell.value, { useGrouping: false, maximumSignificantDigits: 15 })}`;
  return /^\D*[1-9]\d{0,2}[.,]\d{3}\D*$/.test(text) ? words.fraction : "";
}

function showResult(worked) {
  const answer = worked.values;
  const listed = (title, names) => (names.length ? `${title}: ${names.join("; ")}` : "");
  const cells = items.map(({ label }, at) => ({ label, ...worked.cells[at] }));
  const flags = cells.filter(({ known }) => !known).map(({ label, state }) => `${label} (${words.states[state]})`);
  const blanks = cells.filter(({ known, state }) => known && state === "blank").map(({ label }) => label);
  const overruled = overriding(worked);
  byId("result-decision").className = `tag ${answer.decision}`;
  byId("result-decision").textContent = words.decisions[answer.decision];
  byId("result-number").textContent = write(answer.score ?? answer.rule);
  byId("result-overridden").textContent = !overruled ? "" : overruled[0] === "unknown" ? words.flagged : words.knocked;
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
    items.forEach(({ points }, part) => points in answer && (byId(`points-${part}`).textContent = write(answer[points])));
    byId("total").textContent = write(answer.score);
  }
}

function shownValue(item, { value }) {
  if (item.field.options) return item.field.selectedOptions[0].textContent;
  if (chosen(item)) return chosen(item).parentElement.textContent;
  return Number.isNaN(value) ? item.field.value : `${write(value, { maximumSignificantDigits: 15 })} ${item.unit}`;
}

function copied(element) {
  const copy = element.cloneNode(true);
  for (const each of [copy, ...all("[id]", copy)]) each.removeAttribute("id");
  return copy;
}

function fillRecord(worked) {
  const { values, hits, cells } = worked;
  items.forEach((item, at) => {
    const [, value, line, points] = byId(`record-${at}`).cells;
    value.textContent = shownValue(item, cells[at]);
    if (!(item.points in hits)) return;
    line.textContent = cells[at].known ? byId(`line-${at}-${hits[item.points][0]}`).cells[0].textContent.replace("†", "") : words.unknown;
    points.textContent = write(values[item.points]);
  });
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
