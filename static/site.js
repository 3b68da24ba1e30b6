// Copy buttons, and a roving tabindex for each large group of links.
"use strict";

document.addEventListener("click", async ({ target }) => {
  if (!target.matches("[data-copy]")) return;
  const codeBlock = target.previousElementSibling;
  getSelection().selectAllChildren(codeBlock);
  if (!navigator.clipboard) return; // unavailable over plain HTTP, where the text stays selected
  await navigator.clipboard.writeText(codeBlock.textContent);
  target.dataset.label ??= target.textContent;
  target.textContent = "Copied";
  setTimeout(() => { target.textContent = target.dataset.label; }, 1200);
});

const LINK_GROUP_SELECTOR = ".scroll.tall, [data-roving-tabindex]";

function resetTabIndices() {
  for (const group of document.querySelectorAll(LINK_GROUP_SELECTOR)) {
    group.querySelectorAll("a").forEach((link, index) => { link.tabIndex = index ? -1 : 0; });
  }
}

document.addEventListener("keydown", (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const group = event.target.matches("a") && event.target.closest(LINK_GROUP_SELECTOR);
  if (!step || !group) return;
  const links = [...group.querySelectorAll("a")];
  const nextLink = links[links.indexOf(event.target) + step];
  if (!nextLink) return;
  event.preventDefault();
  [event.target.tabIndex, nextLink.tabIndex] = [-1, 0];
  nextLink.focus();
});

resetTabIndices();
document.addEventListener("listchange", resetTabIndices);
