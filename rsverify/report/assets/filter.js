const form = document.getElementById("filter");
const rows = [...document.querySelectorAll("#claims tbody tr")];

function filter() {
  const words = form.elements.text.value.toLowerCase().split(/\s+/);
  const verdict = form.elements.verdict.value;
  for (const row of rows) {
    const text = row.textContent.toLowerCase();
    row.hidden = !words.every((word) => text.includes(word)) || !["", row.dataset.verdict].includes(verdict);
  }
  form.elements.shown.value = `${rows.filter((row) => !row.hidden).length} of ${rows.length}`;
}

form.hidden = false;
form.addEventListener("input", filter);
form.addEventListener("submit", (event) => event.preventDefault());
filter();
