"use strict";
const all = (selector) => [...document.querySelectorAll(selector)];
const search = document.getElementById("search");
const numbers = (text) => text.split(" ").filter(Boolean);
const [chartButtons, stateChips, topicChips, cells] = ["chart", "state", "topic", "case"].map((name) =>
  all(`button[name="${name}"]`),
);
const buttons = [...chartButtons, ...stateChips, ...topicChips, ...cells];
const chartOf = new Map(cells.map((cell) => [cell, cell.closest(".grid").querySelector("h3 button").value]));
const items = all("[data-item]").map((element) => ({
  element,
  text: element.textContent.toLowerCase(),
  topic: element.dataset.item,
  charts: numbers(element.dataset.charts).map((number) => chartButtons[number].value),
  cells: numbers(element.dataset.cases).map((number) => cells[number]),
}));
// The filter has the keys `text`, `chart`, `case`, `state` and `topic`, and is kept in the URL's fragment.
let filter;
let unfolded = [];

const allows = (name, ...values) => !filter.has(name) || values.some((value) => filter.has(name, value));
const isNarrowed = () => ["text", "state", "topic"].some((name) => filter.has(name));
const inChart = (cell) => allows("chart", chartOf.get(cell));
const inState = (cell) => allows("state", cell.dataset.state);
const cellsOf = (item) =>
  item.cells.length ? item.cells : cells.filter((cell) => item.charts.includes(chartOf.get(cell)));

function applyFilter() {
  const words = (filter.get("text") ?? "").toLowerCase().split(/\s+/).filter(Boolean);
  const hasWords = (text) => words.every((word) => text.includes(word));
  for (const button of buttons) button.ariaPressed = String(filter.has(button.name, button.value));
  const found = items.filter((item) => hasWords(item.text) && allows("chart", ...item.charts));
  const shown = showItems(found);
  showCells(found, hasWords);
  unfoldMatches(shown, words);
  const picked = cells.find((cell) => filter.has("case", cell.value));
  const scope = picked?.ariaLabel ?? filter.get("chart");
  const nothing = isNarrowed() ? "Nothing matches the filter" : "Nothing to review";
  const amount = shown.length ? `Showing ${shown.length} of ${items.length}` : nothing;
  document.getElementById("active").hidden = !filter.size;
  document.getElementById("status").textContent = `${amount}${scope ? ` for ${scope}` : ""}.`;
}

function showItems(found) {
  // A finding that belongs to no case goes with the states of its own colour.
  const tones = stateChips.filter((chip) => filter.has("state", chip.value)).map((chip) => chip.dataset.tone);
  const inCases = found.filter((item) =>
    item.cells.length
      ? item.cells.some((cell) => inChart(cell) && inState(cell) && allows("case", cell.value))
      : !filter.has("case") && (!filter.has("state") || tones.includes(item.element.dataset.tone)),
  );
  for (const chip of topicChips) setCount(chip, inCases.filter((item) => item.topic === chip.value));
  const shown = new Set(inCases.filter((item) => allows("topic", item.topic)));
  for (const item of items) item.element.hidden = !shown.has(item);
  for (const section of all("main section")) section.hidden = !section.querySelector("[data-item]:not([hidden])");
  return [...shown];
}

// The picked case doesn't narrow the grid, so that its neighbours can be picked next.
function showCells(found, hasWords) {
  const concerned = new Set(found.filter((item) => allows("topic", item.topic)).flatMap(cellsOf));
  const byName = (cell) => !filter.has("topic") && hasWords(`${chartOf.get(cell)} ${cell.value}`.toLowerCase());
  const matching = cells.filter((cell) => inChart(cell) && (concerned.has(cell) || byName(cell)));
  for (const chip of stateChips) setCount(chip, matching.filter((cell) => cell.dataset.state === chip.value));
  const shown = new Set(matching.filter(inState));
  for (const cell of cells) cell.classList.toggle("faded", !shown.has(cell));
  for (const row of all(".grid tbody tr")) row.hidden = !row.querySelector(".cell:not(.faded)");
  for (const button of chartButtons) {
    const grid = button.closest(".grid");
    const visible = [...grid.querySelectorAll("tr:not([hidden]) .cell")];
    grid.hidden = filter.has("chart") ? !filter.has("chart", button.value) : isNarrowed() && !visible.length;
    if (!visible.some((cell) => cell.matches('[tabindex="0"]'))) makeStop(grid, visible[0]);
  }
}

function setCount(chip, matches) {
  chip.querySelector("b").textContent = matches.length;
}

function unfoldMatches(shown, words) {
  for (const fold of unfolded) fold.open = false;
  const has = (element, word) => element.textContent.toLowerCase().includes(word);
  const hides = (fold, word) => has(fold, word) && !has(fold.firstElementChild, word);
  const folds = (words.length ? shown : []).flatMap(({ element }) => [element, ...element.querySelectorAll("details")]);
  unfolded = folds.filter((fold) => fold.open === false && words.some((word) => hides(fold, word)));
  for (const fold of unfolded) fold.open = true;
}

function changeFilter(change) {
  change();
  applyFilter();
  const { top } = document.getElementById("results").getBoundingClientRect();
  if (top < 0 || top > innerHeight * 0.6) document.querySelector(".layout").scrollIntoView();
  history.replaceState(null, "", `#${filter}`);
}

function readFilter() {
  const given = [...new URLSearchParams(location.hash.slice(1))];
  // A link may come from another run's report, which had other charts and cases.
  const known = ([name, value]) => name === "text" || buttons.some((one) => one.name === name && one.value === value);
  filter = new URLSearchParams(given.filter(known));
  search.value = filter.get("text") ?? "";
  applyFilter();
}

function toggle({ name, value }) {
  if (name === "chart") filter.delete("case");
  if (filter.has(name, value)) filter.delete(name, value);
  else if (name === "chart" || name === "case") filter.set(name, value);
  else filter.append(name, value);
}

function clear() {
  search.value = "";
  filter = new URLSearchParams();
}

for (const button of buttons) button.addEventListener("click", () => changeFilter(() => toggle(button)));
search.addEventListener("input", () =>
  changeFilter(() => (search.value ? filter.set("text", search.value) : filter.delete("text"))),
);
document.getElementById("clear").addEventListener("click", () => changeFilter(clear));
// Following the link would replace the filter in the URL.
document.querySelector(".skip").addEventListener("click", (event) => {
  event.preventDefault();
  document.getElementById("results").focus();
});
addEventListener("hashchange", readFilter);
readFilter();

// A grid is one stop for Tab, and the arrow keys move within it.
function makeStop(grid, stop) {
  for (const cell of grid.querySelectorAll(".cell")) cell.tabIndex = cell === stop ? 0 : -1;
}

const MOVES = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] };
for (const table of all(".grid table")) {
  table.addEventListener("focusin", (event) => makeStop(table, event.target));
  table.addEventListener("keydown", (event) => {
    const move = MOVES[event.key];
    if (!move) return;
    event.preventDefault();
    const rows = [...table.rows].filter((row) => !row.hidden);
    const start = rows.indexOf(event.target.closest("tr"));
    let row = start;
    let column = event.target.closest("td").cellIndex;
    for (let place; (place = rows[(row += move[0])]?.cells[(column += move[1])]); ) {
      if (place.querySelector("button")) return place.querySelector("button").focus();
    }
    // A row may have no case in this column.
    if (move[0]) rows[start + move[0]]?.querySelector("button")?.focus();
  });
}

document.addEventListener("keydown", (event) => {
  if (event.key === "/" && event.target !== search) {
    event.preventDefault();
    search.focus();
  } else if (event.key === "Escape") {
    changeFilter(clear);
  }
});

document.getElementById("theme").addEventListener("click", () => {
  const root = document.documentElement;
  const now = root.dataset.theme || (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");
  root.dataset.theme = now === "dark" ? "light" : "dark";
});
