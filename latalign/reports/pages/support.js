"use strict";
// Shows the chosen sentence's details, and lights up its evidence and linked words in the sources.
document.addEventListener("DOMContentLoaded", () => {
  const byId = (id) => document.getElementById(id);
  const sources = byId("sources");

  function choose(sentence) {
    for (const element of document.querySelectorAll(".chosen, .lit")) {
      element.classList.remove("chosen", "lit");
    }
    const details = byId(sentence.dataset.details);
    for (const each of byId("details").children) each.hidden = each !== details;
    byId("details").hidden = false;
    sentence.classList.add("chosen");
    const evidence = sentence.dataset.evidence.split(" ").map(byId).filter(Boolean);
    for (const element of evidence) element.classList.add("chosen");
    for (const word of details.querySelectorAll("[data-link]")) {
      byId(word.dataset.link)?.classList.add("lit");
    }
    if (evidence.length) sources.scrollTop = evidence[0].offsetTop - sources.clientHeight / 3;
  }

  for (const sentence of document.querySelectorAll(".sentence")) {
    sentence.addEventListener("click", () => choose(sentence));
    sentence.addEventListener("focus", () => choose(sentence));
  }
  const first = document.querySelector(".sentence.unsupported, .sentence.contradicted") ?? document.querySelector(".sentence");
  if (first) choose(first);
});
