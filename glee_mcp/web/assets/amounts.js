// Reading an amount of money as people type it, whichever way their country writes numbers.

const MULTIPLES = new Map(Object.entries({ k: 1e3, thousand: 1e3, m: 1e6, million: 1e6 }));
const LARGEST_AMOUNT = 1e12;
const GROUPED_DIGITS = /^([1-9]\d{0,2}([ '’.,])\d{3}(?:\2\d{3})*)(?:(?!\2)[.,](\d*))?$/;
const toCents = (number) => Math.round(number * 100) / 100;

/** Digits with one kind of mark between thousands and another before a fraction; NaN for anything else. */
function readDigits(text, unit) {
  // 1.250 is 1,250 dollars, since cents have two digits. Of a percentage it is a fraction, and 1.250m could be either.
  const ambiguous = /^[1-9]\d{0,2}[.,]\d{3}$/.test(text);
  if (ambiguous && MULTIPLES.has(unit)) return NaN;
  const grouped = !(ambiguous && unit) && text.match(GROUPED_DIGITS);
  const [, whole, fraction = ""] = grouped
    ? [null, grouped[1].replace(/\D/g, ""), grouped[3]]
    : (text.match(/^(\d*)(?:[.,](\d*))?$/) ?? []);
  // A longer fraction of a dollar is a slip among the thousands, such as 1,2000.
  return (whole || fraction) && (unit || fraction.length <= 2) ? Number(`${whole}.${fraction}`) : NaN;
}

/**
 * What is typed in a field of the form, as {amount} in whole cents or as {problem}. A blank field has neither.
 * A bare number that is very little of a pot may mean `orPercent`, since a phone's keypad has no % sign.
 */
function readAmount(typed, { maximum, is_share: isShare }) {
  const text = typed.normalize("NFKC").toLowerCase().trim();
  if (!text) return {};
  const bare = text.replace(/^(us\$|\$|usd)\s*|\s*(\$|usd|dollars?)$/g, "");
  const [, digits, unit] = bare.match(/^(.*?)\s*(k|thousand|m|million|%)?$/s);
  const scale = unit === "%" ? (isShare ? maximum / 100 : NaN) : (MULTIPLES.get(unit) ?? 1);
  const amount = toCents(readDigits(digits, unit) * scale);
  const example = maximum == null ? "1200 or 1,200.50" : plainAmount(maximum * 0.6);
  const advice = `Type an amount in dollars, such as ${example}${isShare ? ", or a share, such as 60%" : ""}.`;
  if (!(amount <= LARGEST_AMOUNT)) return { problem: advice };
  if (amount > toCents(maximum ?? Infinity))
    return { problem: `That reads as ${money(amount)}, and the most is ${money(maximum)}. ${advice}` };
  const percent = amount < 1 ? toCents(amount * 100) : amount;
  const isLittle = amount <= 100 && amount < maximum / 10 && amount < toCents((percent * maximum) / 100);
  const orPercent = isShare && digits === text && isLittle ? percent : null;
  return { amount: Math.min(amount, maximum ?? Infinity), orPercent };
}

/** An amount as the form writes it into a field. */
const plainAmount = (amount) => money(amount).slice(1);
