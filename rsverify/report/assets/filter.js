// The address holds the filter, so that Back, a reload and a bookmark all show the same rows.
// It is in the fragment, the only part that a page opened from disk may change in every browser.
const form = document.getElementById("filter");
const { text, verdict, shown } = form.elements;
const rows = [...document.querySelectorAll("#claims tbody tr")];

function filter() {
  const words = text.value.toLowerCase().split(/\s+/);
  for (const row of rows) {
    const content = row.textContent.toLowerCase();
    row.hidden = !words.every((word) => content.includes(word)) || !["", row.dataset.verdict].includes(verdict.value);
  }
  shown.value = `${rows.filter((row) => !row.hidden).length} of ${rows.length}`;
}

function readAddress() {
  const wanted = new URLSearchParams(location.hash.slice(1));
  text.value = wanted.get("text") ?? "";
  verdict.value = wanted.get("verdict") ?? "";
  verdict.selectedIndex = Math.max(verdict.selectedIndex, 0);
  filter();
}

function writeAddress() {
  const wanted = new URLSearchParams([...new FormData(form)].filter(([, value]) => value));
  history.replaceState(null, "", `#${wanted.toString() || "all"}`);
  filter();
}

form.hidden = false;
form.addEventListener("input", writeAddress);
form.addEventListener("submit", (event) => event.preventDefault());
addEventListener("pageshow", readAddress);
addEventListener("hashchange", readAddress);
readAddress();
if ((text.value || verdict.value) && performance.getEntriesByType("navigation")[0]?.type === "navigate") {
  form.scrollIntoView();
}
