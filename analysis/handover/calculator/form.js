// Keeps a calculator's answer in step with its fields. Users' text is only ever set as text.
const MOST_DRIVERS = 8;
// A factor on the odds that is nearer 1 than this would be shown as 1.00.
const LEAST_LOG_FACTOR = 0.005;
const MOST_NAMED = 4;

const expit = (logOdds) => 1 / (1 + Math.exp(-logOdds));

function percent(share) {
  if (share < 1e-5) return "<0.001%";
  if (share >= 0.9995) return ">99.9%";
  return (share < 0.00995 ? (100 * share).toPrecision(2) : (100 * share).toFixed(1)) + "%";
}

function factorText(logFactor) {
  const factor = Math.exp(logFactor);
  if (factor > 1000) return "× >1000";
  if (factor < 0.001) return "× <0.001";
  if (factor < 0.1) return "× " + factor.toPrecision(2);
  return "× " + factor.toFixed(factor < 10 ? 2 : 0);
}

// Isolates a user's text, so that a right-to-left label does not reorder the words around it.
const isolated = (text) => `\u2068${text}\u2069`;

function listing(fields) {
  const named = fields.slice(0, MOST_NAMED).map((field) => isolated(field.label)).join(", ");
  return fields.length > MOST_NAMED ? `${named} and ${fields.length - MOST_NAMED} more` : named;
}

function wake(root) {
  const model = JSON.parse(root.dataset.model);
  const score = riskEngine(model);
  const find = (name) => root.querySelector(`.rc-${name}`);
  const rows = [...root.querySelectorAll(".rc-field")];
  const controls = rows.map((row) => row.querySelector("input, select"));
  const starts = controls.map((control) => control.value);
  const readAll = () => model.fields.map((field, i) => readField(field, controls[i]));
  const typical = starts.every(Boolean) ? readAll().map((reading) => reading.value) : null;
  let untouched, reference, person;

  // A screen reader repeats whatever is set, even if it is the same.
  function setText(element, text) {
    if (element.textContent !== text) element.textContent = text;
  }

  function showField(reading, i) {
    const isWrong = Boolean(reading.problem) && !reading.isEmpty;
    const message = isWrong ? reading.problem : [reading.remark, reading.warning].join(" ").trim();
    setText(rows[i].querySelector(".rc-message"), message);
    rows[i].classList.toggle("rc-warned", Boolean(reading.warning));
    controls[i].setAttribute("aria-invalid", isWrong);
  }

  function obstacle(readings) {
    const wrong = model.fields.filter((_, i) => readings[i].problem && !readings[i].isEmpty);
    const empty = model.fields.filter((_, i) => readings[i].isEmpty);
    if (wrong.length) return `Check the value of ${listing(wrong)}.`;
    return empty.length ? `Enter ${listing(empty)}.` : "";
  }

  function cautions(readings, result) {
    const warned = model.fields.filter((_, i) => readings[i].warning);
    const derived = model.inputs.filter(
      (input, i) =>
        rangeWarning(input.range, result.inputs[i].number, String) &&
        !input.fields.some((field) => readings[field].warning),
    );
    const unusual = [...warned, ...derived];
    return unusual.length ? `Use with care: the model saw few or no such values of ${listing(unusual)}.` : "";
  }

  function showAnswer(readings, result) {
    const { logOdds = NaN, arm = NaN } = result;
    const [estimate, low, high] = [logOdds, logOdds - arm, logOdds + arm].map(expit);
    Object.assign(find("answer").dataset, { estimate, low, high });
    setText(find("risk"), result.problem ? "–" : percent(estimate));
    const interval = Number.isNaN(arm) ? "" : `${root.dataset.level} CI ${percent(low)} to ${percent(high)}`;
    setText(find("interval"), result.problem || interval);
    const total = model.points && Math.round((logOdds - model.points.offset) / model.points.perPoint);
    setText(find("total"), model.points && !result.problem ? `Total points: ${total}` : "");
    setText(find("caution"), result.problem ? "" : cautions(readings, result));
    const assumed = model.fields.filter((_, i) => untouched.has(i));
    const isAll = assumed.length === rows.length;
    const reminder = isAll ? "These are typical values. Enter your own." : `Still typical: ${listing(assumed)}.`;
    setText(find("assumed"), assumed.length && !result.problem ? reminder : "");
  }

  // What each value does beside the reference's, with the person's other values as they are.
  function oddsDrivers(result) {
    const drivers = model.fields.map((field, i) => {
      const other = score(person.map((value, j) => (j === i ? reference[i] : value)));
      const size = result.logOdds - other.logOdds;
      const detail = `${isolated(person[i].shown)} against ${isolated(reference[i].shown)}`;
      return { label: field.label, detail, size, figure: factorText(size) };
    });
    const telling = drivers.filter(({ size }) => Math.abs(size) >= LEAST_LOG_FACTOR);
    return telling.sort((a, b) => Math.abs(b.size) - Math.abs(a.size)).slice(0, MOST_DRIVERS);
  }

  function pointDrivers(result) {
    const { offset, perPoint } = model.points;
    const points = (logOdds) => String(Math.round(logOdds / perPoint) + 0).replace("-", "−");
    const drivers = model.logOdds.products.map((product, i) => {
      const { fields } = model.inputs[model.parts[product.parts[0]].input];
      return {
        label: fields.map((own) => model.fields[own].label).join(", "),
        detail: fields.map((own) => person[own].shown).join(", "),
        figure: points(result.terms[i]),
      };
    });
    const base = points(model.logOdds.intercept - offset);
    return base === "0" ? drivers : [{ label: "Base points", detail: "", figure: base }, ...drivers];
  }

  function showDrivers(result) {
    let drivers = [];
    if (!result.problem && model.points) drivers = pointDrivers(result);
    else if (!result.problem && reference) drivers = oddsDrivers(result);
    const widest = Math.max(Math.LN2, ...drivers.map(({ size }) => Math.abs(size)));
    const items = drivers.map(({ label, detail, size, figure }) => {
      const item = root.querySelector("template").content.firstElementChild.cloneNode(true);
      item.querySelector(".rc-name").textContent = label;
      item.querySelector("small").textContent = detail;
      item.querySelector("b").textContent = figure;
      item.querySelector(".rc-bar")?.style.setProperty("--share", Math.abs(size) / widest);
      item.classList.toggle("rc-lowers", size < 0);
      return item;
    });
    find("drivers").replaceChildren(...items);
    if (model.points) return;
    find("pin").disabled = Boolean(result.problem);
    const referenceRisk = reference ? expit(score(reference).logOdds) : NaN;
    const whose = reference === typical ? "a typical person's" : "the kept person's";
    const risk = Number.isNaN(referenceRisk) ? "" : ` (risk ${percent(referenceRisk)})`;
    const explained = `How each value multiplies the odds, against ${whose}${risk}. The largest come first.`;
    const unchanged = `Change a value to see how it moves the odds from ${whose}${risk}.`;
    const invited = "Keep one person's values, then change some to see how each moves the odds.";
    const caption = drivers.length ? explained : unchanged;
    setText(find("against"), reference ? caption : invited);
  }

  function show() {
    const readings = readAll();
    readings.forEach(showField);
    person = readings.map((reading) => reading.value);
    const problem = obstacle(readings);
    const result = problem ? { problem } : score(person, true);
    showAnswer(readings, result);
    showDrivers(result);
  }

  function reset() {
    controls.forEach((control, i) => (control.value = starts[i]));
    untouched = new Set([...starts.keys()].filter((i) => starts[i]));
    reference = typical;
    show();
  }

  controls.forEach((control, i) => {
    // The page may hold other calculators, so names are made here.
    window.riskCalculatorFields = (window.riskCalculatorFields ?? 0) + 1;
    control.id = `rc-field-${window.riskCalculatorFields}`;
    rows[i].querySelector("label").htmlFor = control.id;
    rows[i].querySelector(".rc-help").id = `${control.id}-help`;
    control.setAttribute("aria-describedby", `${control.id}-help`);
    control.addEventListener("input", () => {
      untouched.delete(i);
      show();
    });
    // Half a date gives no input event.
    if (control.type === "date") control.addEventListener("keyup", show);
  });
  // JupyterLab takes any key that reaches the notebook: on a list or a button, "dd" deletes a cell.
  root.addEventListener("keydown", (event) => event.stopPropagation());
  find("reset").addEventListener("click", reset);
  find("pin")?.addEventListener("click", () => {
    reference = person;
    show();
  });
  root.classList.add("rc-live");
  reset();
}

// Every calculator carries this script, so each run wakes those that are not yet live.
document.querySelectorAll(".risk-calculator:not(.rc-live)").forEach(wake);
