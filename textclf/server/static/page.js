// Everything from the server goes in through textContent, so it is never taken for markup.
const $ = (id) => document.getElementById(id);
let latestLookup = 0;

function element(tag, text) {
  return Object.assign(document.createElement(tag), { textContent: text });
}

async function ask(path, body) {
  const post = { method: "POST", headers: { "Content-Type": "application/json" }, body };
  const response = await fetch(path, body ? post : {});
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

function showingErrors(action) {
  return async (event) => {
    event?.preventDefault();
    $("error").textContent = "";
    await action().catch((error) => ($("error").textContent = error.message));
  };
}

function looksLikeMail(text) {
  const headers = text.split(/\r?\n\r?\n/, 1)[0];
  return /^(From |[\w-]+:)/.test(headers) && /^(from|subject|received):/im.test(headers);
}

function highlight([text, push]) {
  if (!push) return text;
  const mark = element("mark", text);
  mark.style.background = `rgba(var(${push > 0 ? "--for" : "--against"}), ${0.1 + Math.abs(push) / 2})`;
  return mark;
}

async function classify() {
  const text = $("text").value.trimStart();
  const body = JSON.stringify({ [looksLikeMail(text) ? "messages" : "texts"]: [text] });
  const [why] = (await ask("explain", body)).results;
  const probability = `Probability ${(100 * why.probability).toFixed(1)}%.`;
  const key = `Blue words point to ${why.prediction}, and orange ones to ${why.against}.`;
  const strongest = why.contributions.slice(0, 8).filter(({ value }) => value > 0);
  $("verdict").textContent = why.prediction ?? "No text";
  $("detail").textContent = `${probability} ${why.known ? key : "The model knows none of these words."}`;
  $("highlighted").replaceChildren();
  for (const piece of why.pieces) $("highlighted").append(highlight(piece));
  $("strongest").textContent = strongest.map(({ term, value }) => `${term} +${value.toFixed(2)}`).join(" | ");
  $("result").hidden = false;
}

async function listWords() {
  const query = new URLSearchParams({ label: $("label").value, top: 30 });
  if ($("find").value.trim()) query.set("find", $("find").value);
  const lookup = ++latestLookup;
  const { results } = await ask(`words?${query}`);
  if (lookup !== latestLookup) return;
  const largest = Math.max(...results.map(({ weight }) => Math.abs(weight)));
  const rows = results.map(({ term, weight, documents }) => {
    const row = element("tr", "");
    row.append(...[term, weight.toFixed(2), documents.toLocaleString()].map((cell) => element("td", cell)));
    row.style.setProperty("--size", `${(100 * Math.abs(weight)) / largest}%`);
    if (weight < 0) row.style.setProperty("--for", "var(--against)");
    return row;
  });
  $("words").replaceChildren(...(rows.length ? rows : [element("tr", "The model does not know that.")]));
}

async function start() {
  const { labels } = await ask("info");
  $("label").replaceChildren(...labels.map((label) => new Option(label, label, false, label === "spam")));
  await listWords();
}

$("ask").addEventListener("submit", showingErrors(classify));
$("label").addEventListener("change", showingErrors(listWords));
$("find").addEventListener("input", showingErrors(listWords));
showingErrors(start)();
