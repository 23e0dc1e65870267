// RSQ2 in JavaScript. It plays the exported scenarios and writes one trace for each:
//   rsverify export scenarios --as rsq2 > scenarios.json
//   node agent.js scenarios.json traces
//   rsverify conform --trace traces
const fs = require("node:fs");
const path = require("node:path");

function rsq2({ states, actions, horizon, episodes, beta, delta, bonus_constant }) {
  const table = (start) =>
    Array.from({ length: horizon }, (_, step) =>
      Array.from({ length: states }, () => Array(actions).fill(start(step))),
    );
  const q = table((step) => (beta > 0 ? horizon - step : 0));
  const visits = table(() => 0);
  const logFactor = Math.log((2 * states * actions * horizon * episodes) / delta);
  const value = (step, state) => (step < horizon ? Math.max(...q[step][state]) : 0);

  function observe(step, state, action, reward, nextState) {
    const count = ++visits[step][state][action];
    const rate = (horizon + 1) / (horizon + count);
    const cap = Math.exp(beta * (horizon - step));
    const bonus = bonus_constant * Math.abs(cap - 1) * Math.sqrt((horizon * logFactor) / count);
    const target = Math.exp(beta * (reward + value(step + 1, nextState)));
    const average = (1 - rate) * Math.exp(beta * q[step][state][action]) + rate * target;
    const clipped = beta > 0 ? Math.min(cap, average + rate * bonus) : Math.max(cap, average - rate * bonus);
    q[step][state][action] = Math.log(clipped) / beta;
  }
  return { q, observe, act: (step, state) => q[step][state].indexOf(value(step, state)) };
}

// A trace holds every transition, so any generator will do. This one is Park and Miller's.
let seed = 1;
function draw(probabilities) {
  seed = (seed * 48271) % 2147483647;
  let left = seed / 2147483647;
  return probabilities.findIndex((probability) => (left -= probability) < 0);
}

function writeTrace({ spec, start, transitions, rewards }, file) {
  const write = (record) => fs.writeSync(file, JSON.stringify(record) + "\n");
  const agent = rsq2(spec);
  write({ format: "rsverify-trace", version: 1, agent: "rsq2", ...spec });
  for (let episode = 0; episode < spec.episodes; episode++) {
    let state = draw(start);
    for (let step = 0; step < spec.horizon; step++) {
      const action = agent.act(step, state);
      const reward = rewards[step][state][action];
      const next_state = draw(transitions[step][state][action]);
      write({ episode, step, state, action, reward, next_state, q: agent.q[step][state] });
      agent.observe(step, state, action, reward, next_state);
      state = next_state;
    }
  }
  write({ transitions: spec.episodes * spec.horizon });
}

const [source, folder] = process.argv.slice(2);
fs.mkdirSync(folder, { recursive: true });
for (const scenario of JSON.parse(fs.readFileSync(source, "utf8")).scenarios) {
  const file = fs.openSync(path.join(folder, `${scenario.name}.jsonl`), "w");
  writeTrace(scenario, file);
  fs.closeSync(file);
}
