// The risk from a model's plain terms. A value is {number, level}, or {isGap, code}.
function riskEngine(model) {
  // An undefined operand must not pass as "false".
  const test = (holds) => (a, b) => (Number.isNaN(a) || Number.isNaN(b) ? NaN : Number(holds(a, b)));
  // By NumPy's name for each.
  const OPERATIONS = {
    add: (a, b) => a + b,
    subtract: (a, b) => a - b,
    multiply: (a, b) => a * b,
    divide: (a, b) => a / b,
    power: Math.pow,
    negative: (a) => -a,
    positive: (a) => a,
    absolute: Math.abs,
    exp: Math.exp,
    log: Math.log,
    log1p: Math.log1p,
    log2: Math.log2,
    log10: Math.log10,
    sqrt: Math.sqrt,
    maximum: Math.max,
    minimum: Math.min,
    logical_and: test((a, b) => a !== 0 && b !== 0),
    logical_or: test((a, b) => a !== 0 || b !== 0),
    less: test((a, b) => a < b),
    less_equal: test((a, b) => a <= b),
    greater: test((a, b) => a > b),
    greater_equal: test((a, b) => a >= b),
    equal: test((a, b) => a === b),
    not_equal: test((a, b) => a !== b),
  };
  const unpack = (text) => new Float64Array(Uint8Array.from(atob(text), (c) => c.charCodeAt(0)).buffer);
  const add = (numbers) => numbers.reduce((total, number) => total + number, 0);
  const covariance = model.covariance;
  const matrix = covariance && unpack(covariance.matrix ?? covariance.lessons);
  const fromGaps = covariance?.fromGaps && unpack(covariance.fromGaps);
  const criticalValues = unpack(model.criticalValues);
  const tables = covariance?.tables?.map((table) => ({ ...table, moves: unpack(table.moves) }));

  function compute(tree, person) {
    if ("constant" in tree) return Number(tree.constant);
    if ("level" in tree) return Number(person[tree.field].level === tree.level);
    if ("field" in tree) return person[tree.field].number ?? NaN;
    return OPERATIONS[tree.operation](...tree.operands.map((operand) => compute(operand, person)));
  }

  function inputValue({ tree }, person) {
    const isColumn = "field" in tree && !("level" in tree);
    return isColumn ? person[tree.field] : { number: compute(tree, person) };
  }

  function levelValue(part, value) {
    const levels = model.levelLists[part.levels];
    const place =
      "level" in value ? levels.indexOf(value.level) : levels.findIndex((own) => Number(own) === value.number);
    return place < 0 ? part.other : (part.nonZero[place] ?? 0);
  }

  // NaN, or else null, means that the model has no value for it.
  function partValue(part, value) {
    if (value.isGap) return part.codes?.find(([code]) => code === value.code)?.[1] ?? part.missing;
    if (part.kind === "levels") return levelValue(part, value);
    if (!Number.isFinite(value.number)) return NaN;
    if (part.kind === "amount") return value.number;
    const piece = part.edges.filter((edge) => edge <= value.number).length;
    const distance = value.number - part.origins[piece];
    return part.coefficients[piece].reduceRight((total, own) => total * distance + own, 0);
  }

  const columnsOf = (terms, parts) =>
    terms.products.map((product) => product.parts.reduce((total, part) => total * parts[part], 1));
  const termsOf = (terms, parts) =>
    columnsOf(terms, parts).map((column, i) => column * terms.products[i].coefficient);
  const sumOf = (terms, parts) => terms.intercept + add(termsOf(terms, parts));

  function movesIn(table, parts) {
    let corners = [{ node: 0, weight: 1 }];
    table.places.forEach((part, axis) => {
      const size = table.shape[axis];
      const place = Math.min(Math.max(parts[part], 0), size - 1);
      const share = place - Math.floor(place);
      corners = corners.flatMap(({ node, weight }) => [
        { node: node * size + Math.floor(place), weight: weight * (1 - share) },
        { node: node * size + Math.ceil(place), weight: weight * share },
      ]);
    });
    const width = table.shape[table.places.length];
    return Array.from({ length: width }, (_, error) =>
      add(corners.map(({ node, weight }) => weight * table.moves[node * width + error])),
    );
  }

  function times(row, matrix) {
    const product = new Array(matrix.length / row.length).fill(0);
    row.forEach((value, i) => {
      for (let j = 0; j < product.length; j++) product[j] += value * matrix[i * product.length + j];
    });
    return product;
  }

  // The variance of the log-odds, and the part of it that is due to imputed gaps.
  function variances(parts) {
    const dot = (first, second) => add(first.map((value, i) => value * second[i]));
    if (tables) {
      const moves = tables.flatMap((table) => movesIn(table, parts));
      const taught = times(moves, matrix);
      return [dot(moves, moves) - dot(taught, taught), 0];
    }
    const row = [1, ...columnsOf(model.logOdds, parts).map((column, i) => column - covariance.centres[i])];
    return [matrix, fromGaps].map((own) => (own ? dot(times(row, own), row) : 0));
  }

  // How far the interval reaches to either side of the log-odds.
  function armOf(parts) {
    const [total, part] = variances(parts);
    if (total <= 0) return 0;
    const place = Math.min(Math.max(part / total, 0), 1) * (criticalValues.length - 1);
    const [below, above] = [Math.floor(place), Math.ceil(place)].map((i) => criticalValues[i]);
    return (below + (above - below) * (place % 1)) * Math.sqrt(total);
  }

  // Gives the log-odds, or else the reason why there are none.
  return function score(person, withInterval = false) {
    const inputs = model.inputs.map((input) => inputValue(input, person));
    const parts = model.parts.map((part) => partValue(part, inputs[part.input]) ?? NaN);
    const failed = model.parts.find((_, i) => Number.isNaN(parts[i]));
    if (failed) return { problem: `The model has no value for ${model.inputs[failed.input].label} here.` };
    if (model.undetermined.some((terms) => !(Math.abs(sumOf(terms, parts)) <= model.offTheData))) {
      return { problem: "The development data had no such combination of values." };
    }
    const logOdds = sumOf(model.logOdds, parts);
    if (!Number.isFinite(logOdds)) return { problem: "The values are too large to compute with." };
    const arm = withInterval && covariance ? armOf(parts) : NaN;
    return { logOdds, arm, inputs, terms: termsOf(model.logOdds, parts) };
  };
}
