// What was typed or picked, as {value, remark, warning}, or else as {problem}.
const DAY = 86400000;

function writeValue(field, number) {
  if (field.kind === "date") return new Date(Math.round(number) * DAY).toISOString().split("T")[0];
  return String(Number(number.toPrecision(12)));
}

function rangeWarning(range, number, write) {
  if (!range) return "";
  const [low, innerLow, innerHigh, high] = range;
  const data = `the development data (about ${write(low)} to ${write(high)})`;
  if (number < low || number > high) return `Outside the range of ${data}.`;
  return number < innerLow || number > innerHigh ? `At or just beyond the edge of ${data}.` : "";
}

// Each number that some digits could mean, with its decimal mark: 1,234 has two.
function readings(digits) {
  const found = [];
  for (const [decimal, thousands] of [".,", ",."]) {
    const [whole, fraction = "", ...more] = digits.split(decimal);
    const groups = whole.split(new RegExp(`[${thousands} '’]`));
    const isGrouped = /^[1-9]\d{0,2}(,\d{2,3})*,\d{3}$/.test(groups.join(","));
    const isWhole = groups.length === 1 ? /^\d*$/.test(whole) : isGrouped;
    if (isWhole && !more.length && /^\d*$/.test(fraction) && whole + fraction) {
      const text = `${groups.join("")}.${fraction}`;
      if (!found.some((own) => Number(own.text) === Number(text))) found.push({ text, decimal });
    }
  }
  return found;
}

function readNumber(field, typed) {
  let text = typed.normalize("NFKC").replace(/[−–]/g, "-");
  const clock = /^(\d+):([0-5]\d)(?::([0-5]\d))?$/.exec(text);
  if (clock && field.scale === "seconds") {
    return { number: 3600 * clock[1] + 60 * clock[2] + Number(clock[3] ?? 0), isRewritten: true };
  }
  for (const sign of [field.currency, field.unit]) {
    if (sign && sign !== "%" && !/[\d.,]/.test(sign)) text = text.replace(sign, "").trim();
  }
  const match = /^([<>]?)\s*([-+]?)([\d.,'’ ]*?)(?:[eE]([-+]?\d{1,3}))?\s*(%?)$/.exec(text);
  if (!match) return { problem: "Enter a number." };
  const [, limit, sign, digits, exponent = 0, percent] = match;
  const isFraction = percent && field.scale === "fraction" && field.unit !== "%";
  if (percent && !isFraction && field.unit !== "%") return { problem: "Enter it without a % sign." };
  const power = Number(exponent) - (isFraction ? 2 : 0);
  let found = readings(digits).map((own) => ({ ...own, number: Number(`${sign}${own.text}e${power}`) }));
  if (!found.length || !Number.isFinite(found[0].number)) return { problem: "Enter a number." };

  const isAmbiguous = found.length > 1;
  if (isAmbiguous) {
    const fitting = found.filter(({ number }) => field.range?.[0] <= number && number <= field.range[3]);
    const isPlainPoint = digits.includes(".") && field.thousands !== ".";
    if (fitting.length === 1) found = fitting;
    else if (isPlainPoint) found = found.filter(({ decimal }) => decimal === ".");
    else return { problem: `This could be ${found[0].number} or ${found[1].number}. Enter one of those.` };
  }
  let number = found[0].number;
  if (limit && field.limits === "gap") return { isGap: true };
  if (limit && !field.shareOfLimit) return { problem: `Enter a number without ${limit}.` };
  if (limit === "<" && number > 0) number *= field.shareOfLimit;
  const isGuessed = isAmbiguous && Number(sign + digits) !== number;
  return { number, isRewritten: Boolean(limit || isFraction || isGuessed) };
}

function readGap(field, code, label) {
  const meaning = code === null ? "" : `${code} is a code for a missing value${label ? ` (${label})` : ""}.`;
  if (!field.takesGaps) return { problem: `${meaning} The model needs a value.`.trim(), isEmpty: !meaning };
  return {
    value: { isGap: true, code, shown: label || "not known" },
    remark: meaning || "Taken as not known.",
    warning: field.gapsAreRare ? "Seldom or never missing in the development data." : "",
  };
}

function readField(field, control) {
  const typed = control.value.trim();
  if (field.kind === "choice") {
    const value = typed && field.choices[typed];
    if (!value) return { problem: "The model needs a value.", isEmpty: true };
    return { value, warning: value.isRare ? "Seldom or never seen in the development data." : "" };
  }
  if (control.validity.badInput) return { problem: "Enter the whole date." };
  if (!typed) return readGap(field, null);
  const read = field.kind === "date" ? { number: control.valueAsNumber / DAY } : readNumber(field, typed);
  if (read.problem) return read;
  if (read.isGap) return readGap(field, null);
  const number = read.number;
  const code = field.codes.find(([own]) => own === number);
  if (code) return readGap(field, ...code);
  if (field.strayCodes.includes(number)) return { problem: "This looks like a code for a missing value." };

  const shown = [writeValue(field, number), field.unit].join(field.unit === "%" ? "" : " ").trim();
  const couldBeFraction = field.unit === "%" && 0 < number && number < 1 && !typed.includes("%");
  return {
    value: { number, level: String(number), shown },
    remark: read.isRewritten || couldBeFraction ? `Read as ${shown}.` : "",
    warning: rangeWarning(field.range, number, (end) => writeValue(field, end)),
  };
}
