// Suggest terms and genes while the user types. The forms also work without this script.
"use strict";

function formatTermNote({ id, positives, synonym }) {
  const geneCountText = `${positives.toLocaleString("en")} gene${positives === 1 ? "" : "s"}`;
  return [id, geneCountText, synonym && `also called ${synonym}`].filter(Boolean).join(" · ");
}

document.querySelectorAll("[data-suggest]").forEach((input, inputIndex) => {
  const form = input.form;
  const fillsInput = input.dataset.suggest === "fill"; // a selection fills the input instead of navigating
  const listbox = Object.assign(document.createElement("ul"), { id: `suggestions-${inputIndex}`, role: "listbox", ariaLabel: "Suggestions", hidden: true });
  const wrapper = Object.assign(document.createElement("span"), { className: "autocomplete" });
  const hadFocus = document.activeElement === input;
  input.replaceWith(wrapper);
  wrapper.append(input, listbox);
  if (hadFocus) input.focus();
  Object.assign(input, { role: "combobox", autocomplete: "off", ariaAutoComplete: "list", ariaExpanded: "false" });
  input.setAttribute("aria-controls", listbox.id);
  let suggestions = [];
  let activeIndex = -1;
  let latestRequestId = 0;

  function buildUrl(prefix, path, query = {}) {
    const organism = form.dataset.organism ?? form.elements.organism.value;
    const stickyParams = prefix ? ["release"] : ["release", "method", "known_in_branch"];
    const search = String(new URLSearchParams([...Object.entries(query), ...[...new FormData(form)].filter(([name]) => stickyParams.includes(name))]));
    return `${form.dataset.root}${prefix}/${organism}/${path}${search && "?"}${search}`;
  }

  async function fetchMatches(resource, q, limit) {
    const response = await fetch(buildUrl("/api", resource, { q, limit }));
    const result = response.ok ? await response.json() : {};
    return (result[resource] ?? []).map((match) => ({ ...match, synonym: result.synonyms?.[match.id] }));
  }

  function showSuggestions(newSuggestions) {
    // A late response must not clear the suggestion that is highlighted.
    const activePath = suggestions[activeIndex]?.path;
    suggestions = newSuggestions;
    listbox.replaceChildren(...newSuggestions.map((suggestion, index) => {
      const item = Object.assign(document.createElement("li"), { id: `${listbox.id}-${index}`, role: "option" });
      item.append(suggestion.label, Object.assign(document.createElement("span"), { textContent: suggestion.note }));
      item.addEventListener("mousedown", (event) => { event.preventDefault(); selectSuggestion(suggestion); });
      return item;
    }));
    listbox.hidden = !newSuggestions.length;
    input.ariaExpanded = String(!listbox.hidden);
    highlightSuggestion(newSuggestions.findIndex((suggestion) => suggestion.path === activePath));
  }

  function highlightSuggestion(index) {
    activeIndex = index;
    [...listbox.children].forEach((item, itemIndex) => { item.ariaSelected = String(itemIndex === index); });
    if (index < 0) input.removeAttribute("aria-activedescendant");
    else input.setAttribute("aria-activedescendant", listbox.children[index].id);
  }

  function selectSuggestion(suggestion) {
    if (!fillsInput) return location.assign(buildUrl("", suggestion.path));
    input.value = suggestion.path;
    form.requestSubmit();
  }

  function closeSuggestions() {
    latestRequestId += 1;
    showSuggestions([]);
  }

  input.addEventListener("input", async () => {
    const q = input.value.trim();
    if (q.length < 2) return closeSuggestions();
    const requestId = ++latestRequestId;
    const [terms, genes] = await Promise.all([fetchMatches("terms", q, 7), fillsInput ? [] : fetchMatches("genes", q, 3)]).catch(() => [[], []]);
    if (requestId !== latestRequestId) return;
    const toGeneSuggestion = (gene) => ({ label: gene.symbol, note: `gene · ${gene.name}`, path: `genes/${encodeURIComponent(gene.id)}` });
    const isExactMatch = (gene) => gene.symbol.toLowerCase() === q.toLowerCase();
    showSuggestions([
      ...genes.filter(isExactMatch).map(toGeneSuggestion),
      ...terms.map((term) => ({ label: term.name, note: formatTermNote(term), path: term.id })),
      ...genes.filter((gene) => !isExactMatch(gene)).map(toGeneSuggestion),
    ]);
  });
  input.addEventListener("blur", closeSuggestions);
  input.addEventListener("keydown", (event) => {
    if (listbox.hidden) return;
    if (event.key === "ArrowDown") highlightSuggestion((activeIndex + 1) % suggestions.length);
    else if (event.key === "ArrowUp") highlightSuggestion((Math.max(activeIndex, 0) || suggestions.length) - 1);
    else if (event.key === "Enter" && activeIndex >= 0) selectSuggestion(suggestions[activeIndex]);
    else if (event.key === "Escape") closeSuggestions();
    else return;
    event.preventDefault();
  });
});
