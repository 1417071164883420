"use strict";
const all = (selector) => [...document.querySelectorAll(selector)];
const search = document.getElementById("search");
const items = all("[data-item]").map((element) => ({
  element,
  text: element.textContent.toLowerCase(),
  cases: element.dataset.cases.split(" "),
}));
const pressed = (selector) => all(`${selector}[aria-pressed="true"]`);

function applyFilters() {
  const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
  const topics = pressed("[data-topic]").map((button) => button.dataset.topic);
  const [cell] = pressed("[data-case]");
  for (const { element, text, cases } of items) {
    element.hidden = !(
      words.every((word) => text.includes(word)) &&
      (!topics.length || topics.includes(element.dataset.item)) &&
      (!cell || cases.includes(cell.dataset.case))
    );
  }
  for (const section of all("main section")) section.hidden = !section.querySelector("[data-item]:not([hidden])");
  const shown = items.filter(({ element }) => !element.hidden).length;
  const active = words.length || topics.length || cell;
  document.getElementById("status").textContent = active
    ? `Showing ${shown} of ${items.length}${cell ? ` for ${cell.title}` : ""}. Escape shows all.`
    : "";
}

for (const button of all("[data-topic], [data-case]")) {
  button.addEventListener("click", () => {
    const on = button.ariaPressed !== "true";
    if (button.dataset.case) for (const cell of pressed("[data-case]")) cell.ariaPressed = "false";
    button.ariaPressed = String(on);
    applyFilters();
  });
}
search.addEventListener("input", applyFilters);

// A grid is one stop for Tab, and the arrow keys move within it.
const MOVES = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] };
for (const table of all(".grid table")) {
  const cells = [...table.querySelectorAll("[data-case]")];
  const makeStop = (stop) => cells.forEach((cell) => (cell.tabIndex = cell === stop ? 0 : -1));
  makeStop(cells[0]);
  table.addEventListener("focusin", (event) => makeStop(event.target));
  table.addEventListener("keydown", (event) => {
    const move = MOVES[event.key];
    if (!move) return;
    event.preventDefault();
    let row = event.target.closest("tr").rowIndex;
    let column = event.target.closest("td").cellIndex;
    for (let place; (place = table.rows[(row += move[0])]?.cells[(column += move[1])]); ) {
      if (place.querySelector("button")) return place.querySelector("button").focus();
    }
    // A row may have no case in this column.
    if (move[0]) table.rows[event.target.closest("tr").rowIndex + move[0]]?.querySelector("button")?.focus();
  });
}

document.addEventListener("keydown", (event) => {
  if (event.key === "/" && event.target !== search) {
    event.preventDefault();
    search.focus();
  } else if (event.key === "Escape") {
    search.value = "";
    for (const button of pressed("button")) button.ariaPressed = "false";
    applyFilters();
  }
});

document.getElementById("theme").addEventListener("click", () => {
  const root = document.documentElement;
  const now = root.dataset.theme || (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");
  root.dataset.theme = now === "dark" ? "light" : "dark";
});
