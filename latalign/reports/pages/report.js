"use strict";
// Searches, sorts and pages the table of pairs, and opens alignments. It builds no markup from
// users' text: the pictures come escaped from the program that wrote this page.
document.addEventListener("DOMContentLoaded", () => {
  const section = document.getElementById("pairs");
  const find = (selector) => section.querySelector(selector);
  const body = find("tbody");
  const search = find("input");
  const pageSize = Number(section.dataset.page);
  const blockSize = Number(section.dataset.block);
  const blocks = document.querySelectorAll("script.pictures");
  const collator = new Intl.Collator(undefined, { numeric: true });

  const rows = Array.from(body.querySelectorAll("tr.pair"), (element, index) => {
    const next = element.nextElementSibling;
    const opener = element.querySelector("button");
    return { element, index, opener, picture: next?.matches(".picture") ? next : null };
  });
  let matching = rows;
  let shown = [];
  let start = 0;
  let tag = "";

  const isOpen = (row) => row.opener?.ariaExpanded === "true";
  const fold = (text) => text.normalize("NFKC").toLowerCase();

  function show(from) {
    start = from;
    shown = matching.slice(start, start + pageSize);
    for (const row of shown) row.element.hidden = false;
    body.replaceChildren(
      ...shown.flatMap((row) => (isOpen(row) ? [row.element, row.picture] : [row.element])),
    );
    const [first, last, all] = [start + 1, start + shown.length, matching.length].map((number) =>
      number.toLocaleString("en"),
    );
    find("output").value = shown.length ? `${first}–${last} of ${all}` : "no pairs";
    find("#previous").disabled = start === 0;
    find("#next").disabled = start + pageSize >= matching.length;
  }

  function narrow() {
    const words = fold(search.value).split(/\s+/).filter(Boolean);
    const hasWords = (row) => {
      row.text ??= fold(Array.from(row.element.cells, (cell) => cell.textContent).join(" "));
      return words.every((word) => row.text.includes(word));
    };
    matching = rows.filter(
      (row) => (!tag || row.element.dataset.tag === tag) && (!words.length || hasWords(row)),
    );
    find("#filter").hidden = !tag;
    find("#filter").textContent = `${tag} ✕`;
    show(0);
  }

  function sortBy(heading) {
    const direction = heading.ariaSort === "ascending" ? -1 : 1;
    for (const other of heading.parentNode.cells) other.ariaSort = null;
    heading.ariaSort = direction === 1 ? "ascending" : "descending";
    const compare = heading.matches(".number") ? (a, b) => a - b : collator.compare;
    for (const row of rows) row.key = row.element.cells[heading.cellIndex].textContent;
    rows.sort((a, b) => direction * compare(a.key, b.key) || a.index - b.index);
    narrow();
  }

  async function pictureOf(index) {
    const packed = atob(blocks[Math.floor(index / blockSize)].textContent);
    const bytes = new Blob([Uint8Array.from(packed, (character) => character.charCodeAt(0))]);
    const unpacked = bytes.stream().pipeThrough(new DecompressionStream("deflate"));
    return (await new Response(unpacked).json())[index % blockSize];
  }

  async function toggle(row) {
    if (!row.picture) {
      const markup = await pictureOf(row.index);
      row.picture ??= document.createElement("tr");
      row.picture.className = "picture";
      row.picture.innerHTML = `<td colspan="${row.element.cells.length}">${markup}</td>`;
    }
    row.opener.ariaExpanded = String(!isOpen(row));
    if (isOpen(row)) row.element.after(row.picture);
    else row.picture.remove();
  }

  search.addEventListener("input", narrow);
  find("#previous").addEventListener("click", () => show(start - pageSize));
  find("#next").addEventListener("click", () => show(start + pageSize));
  for (const heading of section.querySelectorAll("th")) {
    heading.addEventListener("click", () => sortBy(heading));
  }
  for (const button of document.querySelectorAll("[data-filter], #filter")) {
    button.addEventListener("click", () => {
      tag = button.dataset.filter ?? "";
      narrow();
      section.scrollIntoView();
    });
  }
  body.addEventListener("click", (event) => {
    const row = shown.find((each) => each.element.contains(event.target));
    const isSelectingText = event.target !== row?.opener && !getSelection().isCollapsed;
    if (row?.opener && !isSelectingText) toggle(row);
  });
  narrow();
});
