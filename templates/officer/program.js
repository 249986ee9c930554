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

// Each step's value by its name, and the positions of its rows that hold.
function run(model, given) {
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
