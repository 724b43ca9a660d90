// Keeps the live part of the page fresh. The server renders it, and has escaped all text.
"use strict";

const PAUSE_MS = 400;
const PATIENCE_MS = 5000;
const only = document.getElementById("only");

function scrollers(part) {
  return [...part.querySelectorAll(".scroll, ul")];
}

// A part stays as it is while the reader has selected something in it, to copy it.
function update(fresh) {
  const part = document.getElementById(fresh.id);
  const selection = getSelection();
  if (part.isEqualNode(fresh) || (!selection.isCollapsed && part.contains(selection.anchorNode))) {
    return;
  }
  const places = scrollers(part).map((each) => [each.scrollLeft, each.scrollTop]);
  part.replaceWith(fresh);
  scrollers(fresh).forEach((each, index) => each.scrollTo(...(places[index] ?? [0, 0])));
}

async function refresh() {
  const began = performance.now();
  let answered = false;
  try {
    const response = await fetch(`live?${new URLSearchParams({ only: only.value })}`, {
      signal: AbortSignal.timeout(PATIENCE_MS),
    });
    if (response.ok) {
      const live = new DOMParser().parseFromString(await response.text(), "text/html");
      [...live.body.children].forEach(update);
      answered = true;
    }
  } finally {
    document.getElementById("lost").hidden = answered;
    setTimeout(refresh, Math.max(PAUSE_MS, answered ? 2 * (performance.now() - began) : 0));
  }
}

document.addEventListener("pointerdown", (event) => {
  const name = event.target.closest("[data-gateway]")?.dataset.gateway;
  if (name) {
    only.value = only.value === name ? "" : name;
  }
});
refresh();
