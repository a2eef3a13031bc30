// Everything from the server goes in through textContent, so it is never taken for markup.
const $ = (id) => document.getElementById(id);
const NOT_APPLYING = "140,140,150";
const MAIL_HEADER = /^(from|to|cc|bcc|subject|date|sender|reply-to|mime-version|(content|x|list)-[\w-]+):/i;
let model, latestLookup = 0, latestQuestion = 0, mailIsChosen = false;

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

const filtersSpam = (info) => Boolean(info?.spam);

// A mail's unknown headers are not read, so only what is surely a mail is taken for one.
function looksLikeMail(text) {
  const [head, body] = text.trimStart().split(/\r?\n\r?\n/, 2);
  const lines = head.split(/\r?\n/).filter((line) => !/^([ \t]|From )/.test(line));
  if (body === undefined || !filtersSpam(model)) return false;
  if (!lines.length || !lines.every((line) => /^[\w-]+:/.test(line))) return false;
  return /^(received|message-id):/im.test(head) || lines.every((line) => MAIL_HEADER.test(line));
}

const colourOf = (label) => (Object.hasOwn(model.colours, label) ? model.colours[label] : NOT_APPLYING);
const percent = (p) => (p > 0.999 ? "over 99.9%" : p < 0.001 ? "under 0.1%" : `${(100 * p).toFixed(1)}%`);

function coloured(tag, text, label, strength = 0.4) {
  const node = element(tag, text);
  node.style.background = `rgba(${colourOf(label)}, ${strength})`;
  return node;
}

function probabilities(why) {
  const likeliest = Object.entries(why.probabilities).sort((a, b) => b[1] - a[1]);
  const shown = likeliest.slice(0, Math.max(3, 1 + why.others.length));
  const sentences = [`${shown.map(([label, p]) => `${percent(p)} likely ${label}`).join(", ")}.`];
  const positive = model.spam ?? model.labels[1];
  const thresholds = model.threshold === null ? (model.thresholds ?? {}) : { [positive]: model.threshold };
  const [label] = shown.find(([one]) => Object.hasOwn(thresholds, one)) ?? [];
  const level = (p) => `${+(100 * p).toPrecision(4)}%`;
  if (label) sentences.push(`It says ${label} only from a threshold of ${level(thresholds[label])}.`);
  if (model.unsure_below) sentences.push(`It is unsure below ${level(model.unsure_below)}.`);
  return sentences.join(" ");
}

function side(label, shares) {
  const listed = shares.slice(0, 8).map(({ term, value }) => `${term} ${Math.abs(value).toFixed(2)}`);
  const line = element("p", "");
  line.append(coloured("span", `For ${label}`, label), ` ${listed.join(" | ") || "nothing"}`);
  line.firstChild.className = "key";
  return line;
}

function reasons(why, place) {
  const text = Object.assign(element("p", ""), { className: "text", dir: "auto" });
  if (!place) text.id = "highlighted";
  for (const [piece, push] of why.pieces) {
    const label = push > 0 ? why.label : why.against;
    text.append(push ? coloured("mark", piece, label, 0.1 + Math.abs(push) / 2) : piece);
  }
  const pros = why.contributions.filter(({ value }) => value >= 0.005);
  const cons = why.contributions.filter(({ value }) => value <= -0.005).reverse();
  return [text, side(why.label, pros), side(why.against, cons)];
}

function sentence({ prediction, text }) {
  const line = Object.assign(element("p", ""), { className: "sentence", dir: "auto" });
  line.append(coloured("span", [prediction].flat().join(", ") || "no label", prediction), ` ${text}`);
  line.firstChild.className = "key";
  return line;
}

async function classify() {
  const question = ++latestQuestion;
  $("result").hidden = true;
  const body = JSON.stringify({ [$("is-mail").checked ? "messages" : "texts"]: [$("text").value.trimStart()] });
  const [answer, info] = await Promise.all([ask("explain", body), ask("info")]);
  const parts = filtersSpam(info) ? [] : (await ask("predict?sentences=true", body)).results;
  if (question !== latestQuestion) return;
  const [why] = answer.results;
  model = info;
  const labels = why.prediction === null ? "No text" : [why.prediction].flat().join(", ");
  $("verdict").replaceChildren(coloured("mark", labels || "No label applies", why.prediction, 0.3));
  $("detail").textContent = why.known ? probabilities(why) : "The model knows too few of these words to judge.";
  $("reasons").replaceChildren(...(why.known ? [why, ...why.others].flatMap(reasons) : []));
  if (parts.length > 1) $("reasons").append(element("h3", "Sentence by sentence"), ...parts.slice(0, 200).map(sentence));
  $("result").hidden = false;
}

async function listWords() {
  const query = new URLSearchParams({ label: $("label").value, top: 30 });
  if ($("find").value.trim()) query.set("find", $("find").value);
  const lookup = ++latestLookup;
  const { results } = await ask(`words?${query}`);
  if (lookup !== latestLookup) return;
  const influence = ({ weight, documents }) => Math.abs(weight) * Math.sqrt(documents || 1);
  const largest = Math.max(...results.map(influence)), label = $("label").value;
  const rival = model.labels.length === 2 && model.labels.find((other) => other !== label);
  const rows = results.map(({ term, weight, documents }) => {
    const row = element("tr", "");
    row.append(...[term, weight.toFixed(2), documents.toLocaleString()].map((cell) => element("td", cell)));
    row.style.setProperty("--size", `${(100 * influence({ weight, documents })) / largest}%`);
    row.style.setProperty("--for", colourOf(weight < 0 ? rival : label));
    return row;
  });
  $("words").replaceChildren(...(rows.length ? rows : [element("tr", "The model does not know that.")]));
}

function guessMail() {
  if (!mailIsChosen) $("is-mail").checked = looksLikeMail($("text").value);
}

async function start() {
  const { labels, name } = (model = await ask("info"));
  $("model").textContent = `model: ${name}`;
  guessMail();
  $("label").replaceChildren(...labels.map((label) => new Option(label, label, false, label === model.spam)));
  await listWords();
}

$("ask").addEventListener("submit", showingErrors(classify));
$("text").addEventListener("input", guessMail);
$("is-mail").addEventListener("change", () => (mailIsChosen = true));
$("label").addEventListener("change", showingErrors(listWords));
$("find").addEventListener("input", showingErrors(listWords));
showingErrors(start)();
