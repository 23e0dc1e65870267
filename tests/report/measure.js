// What is wrong with the layout of the open page, as a list of sentences.
() => {
  const faults = [];
  const fault = (element, words) =>
    faults.push(`${element.closest("[data-page]")?.dataset.page}: ${words}: ${element.textContent.slice(0, 60)}`);
  const width = document.documentElement.clientWidth;
  if (document.documentElement.scrollWidth > width) faults.push("the page is wider than the window");
  for (const code of document.querySelectorAll(".untypeset")) fault(code, "not typeset");
  for (const piece of document.querySelectorAll("math")) {
    const box = piece.getBoundingClientRect();
    const room = piece.closest("section").getBoundingClientRect();
    if (box.right > room.right + 1 || box.left < room.left - 1) fault(piece, "cut off");
    const isLost = piece.textContent && box.width * box.height === 0;
    if (box.height > 130 || isLost) fault(piece, `${box.width} by ${box.height} px`);
    if (parseFloat(getComputedStyle(piece).fontSize) < 13) fault(piece, "too small");
    if (/\\|ceil|floor/.test(piece.textContent)) fault(piece, "shows a command");
  }
  // Chromium can give a word too narrow a box, and then drops its last letter.
  const ruler = document.createElement("canvas").getContext("2d");
  for (const word of document.querySelectorAll("mtext")) {
    const style = getComputedStyle(word);
    ruler.font = `${style.fontSize} ${style.fontFamily}`;
    if (ruler.measureText(word.textContent).width > word.getBoundingClientRect().width + 3) fault(word, "squeezed");
  }
  for (const table of document.querySelectorAll("table")) {
    if (table.getBoundingClientRect().right > width) fault(table, "table cut off");
  }
  return faults;
}
