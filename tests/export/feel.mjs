// Walks DMN tables by their hit policies. A decision sees only the variables that it declares it needs.
import { readFileSync } from "node:fs";

const { evaluate, unaryTest } = await import(process.argv[2]);
const { decisions, applicants, names } = JSON.parse(readFileSync(0, "utf8"));

function remembered(run) {
  const seen = new Map();
  return (text, context) => {
    const key = JSON.stringify([text, context]);
    if (!seen.has(key)) seen.set(key, run(text, context).value);
    return seen.get(key);
  };
}
const value = remembered(evaluate);
const holds = remembered(unaryTest);

function decide({ name, formula, policy: [policy], inputs, rules }, context) {
  if (formula.length) return value(formula[0], context);
  const cells = inputs.map((input) => value(input, context));
  const hits = rules.filter(([tests]) => tests.every((test, at) => holds(test, { "?": cells[at] }) === true));
  if (policy === "RULE ORDER") return hits.map(([, answer]) => value(answer, {}));
  if (!hits.length || (policy === "UNIQUE" && hits.length > 1)) throw new Error(`${name} has ${hits.length} hits`);
  return value(hits[0][1], context);
}

const rows = applicants.map((known) => {
  for (const decision of decisions) {
    known[decision.name] = decide(decision, Object.fromEntries(decision.needs.map((name) => [name, known[name]])));
  }
  return names.map((name) => known[name]);
});
console.log(JSON.stringify(rows));
