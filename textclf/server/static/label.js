// Everything from the server goes in as text, so it is never taken for markup.
const $ = (id) => document.getElementById(id);
const element = (tag, properties) => Object.assign(document.createElement(tag), properties);
let state, chosen = new Set(), isBusy = false;

async function act(action, given = {}) {
  if (isBusy) return;
  isBusy = true;
  try {
    const response = await fetch(action, { method: "POST", body: JSON.stringify({ row: state?.row, ...given }) });
    const answer = await response.json();
    if (!response.ok) throw new Error(answer.error);
    [state, chosen, $("typed").value, $("error").textContent] = [answer, new Set(), "", ""];
    show();
  } catch (error) {
    $("error").textContent = error instanceof TypeError ? "Not saved: the server has stopped." : error.message;
  }
  isBusy = false;
}

function choose(label) {
  if (!state.several) return act("answer", { labels: [label] });
  if (!chosen.delete(label)) chosen.add(label);
  $("typed").value = "";
  showChoices();
}

// The model's suggestions; or once something is typed, the labels that hold it, and it as a new one.
function choices() {
  const typed = $("typed").value.trim(), key = typed.toLowerCase(), labels = state.counts.map(([label]) => label);
  // A few labels keep their keys, so that fingers can learn them.
  if (!typed) return [...new Set([...(labels.length <= 4 ? labels : state.suggestions), ...chosen])];
  const place = (label) => (label.toLowerCase() === key ? -1 : label.toLowerCase().indexOf(key));
  const matches = labels.filter((label) => label.toLowerCase().includes(key)).sort((a, b) => place(a) - place(b));
  return matches[0]?.toLowerCase() === key ? matches.slice(0, 9) : [...matches.slice(0, 8), typed];
}

function showChoices() {
  const isTyping = Boolean($("typed").value.trim());
  $("suggestions").replaceChildren(...choices().map((label, place) => {
    const isNew = !state.counts.some(([known]) => known === label);
    const key = isTyping ? (place ? "" : "↵ ") : `${place + 1} `;
    const note = isNew ? " (new)" : label === state.suggestions[0] && state.answered ? " ★" : "";
    return element("button", { textContent: key + label + note, ariaPressed: chosen.has(label), onclick: () => choose(label) });
  }));
  $("typed").focus();
}

function countRow([label, count]) {
  const name = element("input", { value: label, ariaLabel: `Rename ${label}` }), row = element("tr");
  name.onchange = () => act("rename", { old: label, new: name.value });
  row.append(element("td"), element("td", { textContent: count }));
  row.firstChild.append(name);
  return row;
}

function show() {
  const [right, checks, low, high] = state.checks, percent = (share) => `${Math.round(100 * share)}%`;
  $("text").textContent = state.text ?? "That was the last one.";
  $("progress").textContent = `${state.answered} saved`;
  $("keys").textContent = "A number takes a suggestion; ★ is the likeliest. Enter takes the first match for what you type, and Shift+Enter the very text."
    + (state.several ? " Enter with nothing typed saves." : "");
  $("accuracy").textContent = checks
    ? `On the last ${checks} documents drawn at random, ★ was right ${right} times: ${percent(low)} to ${percent(high)}. The others were chosen, so they do not count.`
    : "Accuracy will show once a few documents have been drawn at random.";
  $("counts").replaceChildren(...state.counts.map(countRow));
  showChoices();
}

$("typed").addEventListener("keydown", (event) => {
  const typed = $("typed").value.trim();
  let action;
  if (event.key === "Enter" && !event.isComposing) {
    action = typed ? () => choose(event.shiftKey ? typed : choices()[0]) : () => state.several && act("answer", { labels: [...chosen] });
  } else if (!$("typed").value) {
    const suggested = /^[1-9]$/.test(event.key) && choices()[event.key - 1];
    action = suggested ? () => choose(suggested) : { ArrowRight: () => act("skip"), ArrowLeft: () => act("undo") }[event.key];
  }
  if (action) event.preventDefault(), action();
});
$("typed").addEventListener("input", showChoices);
$("entry").addEventListener("submit", (event) => event.preventDefault());
$("skip").addEventListener("click", () => act("skip"));
$("undo").addEventListener("click", () => act("undo"));
act("state");
