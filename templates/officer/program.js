// Runs the model's program: the same steps that the SQL, PMML, DMN and workbook exports print.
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

const OPERATORS = { "+": (a, b) => a + b, "-": (a, b) => a - b, "*": (a, b) => a * b, "/": (a, b) => a / b, days: (a, b) => b - a };

function calculate(term, values) {
  if (typeof term !== "object") return typeof term === "string" ? values[term] : term;
  return OPERATORS[term.operator](calculate(term.left, values), calculate(term.right, values));
}

// Each step's value by its name, and the positions of its rows that hold.
function run(model, given) {
  const values = Object.fromEntries(model.fields.map((field, at) => [field.value, given[at]]));
  const hits = {};
  const holds = ({ tests }) => tests.every((test) => TESTS[test.operator](values[test.step], test.values));
  const round = (value, scale) => (Math.sign(value) * Math.floor(Math.abs(value) * scale + model.half)) / scale + 0;
  for (const { kind, name, rows, parts, ...step } of model.steps) {
    hits[name] = rows?.flatMap((row, at) => (holds(row) ? [at] : []));
    if (kind === "DecisionTable") values[name] = rows[hits[name][0]].then;
    if (kind === "Calculate") values[name] = holds({ tests: [step.when] }) ? calculate(step.term, values) : 0;
    if (kind === "Round") values[name] = round(values[step.value], 10 ** step.decimals);
    if (kind === "Sum") values[name] = parts.reduce((sum, part) => sum + values[part], step.start);
    if (kind === "Logistic") values[name] = 1 / (1 + Math.exp((values[step.score] - step.even) / step.factor));
    if (kind === "Join") values[name] = parts.map((part) => values[part]).join("").slice(2) || null;
    if (kind === "Picks") values[name] = hits[name].slice(0, step.names.length).map((at) => rows[at].then);
  }
  return { values, hits };
}
