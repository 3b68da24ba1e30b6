// When the options form changes, fetch the page for its values and replace each [data-live] region.
"use strict";

const optionsForm = document.getElementById("options-form");
const errorMessage = document.getElementById("error-message");
const loadingStatus = document.getElementById("loading-status");
const liveRegions = document.querySelectorAll("[data-live]");
let renderedSearch = location.search;
let lastEditedField = null;
let latestRequestId = 0;
let debounceTimer;

// A stale region does not match the form, so it is made inert to prevent downloads and copying.
function setStale(isStale, isLoading = isStale) {
  for (const region of liveRegions) region.inert = isStale && Boolean(region.closest("main"));
  loadingStatus.textContent = isLoading ? "Loading…" : "";
}

async function loadPage(search) {
  const requestId = ++latestRequestId;
  setStale(true);
  const html = await fetch(location.pathname + search).then((response) => response.text()).catch(() => "");
  if (requestId !== latestRequestId) return null;
  const page = new DOMParser().parseFromString(html, "text/html");
  const newErrorMessage = page.getElementById("error-message");
  errorMessage.hidden = Boolean(newErrorMessage?.hidden);
  if (!errorMessage.hidden) {
    errorMessage.textContent = newErrorMessage?.textContent ?? "The server did not answer. Try again.";
    setStale(true, false);
    return null;
  }
  for (const region of liveRegions) {
    const newRegion = page.getElementById(region.id);
    for (const details of region.querySelectorAll("details[id][open]")) page.getElementById(details.id)?.setAttribute("open", "");
    Object.assign(region.dataset, newRegion.dataset);
    region.replaceChildren(...newRegion.childNodes);
  }
  renderedSearch = search;
  setStale(false);
  document.dispatchEvent(new Event("listchange"));
  return page;
}

async function submitOptions(field) {
  clearTimeout(debounceTimer);
  const fields = [...new FormData(optionsForm)].filter(([name, value]) => name !== "was" && (value || "sendEmptyFields" in optionsForm.dataset));
  const search = `?${new URLSearchParams(fields)}`;
  if (!(await loadPage(search)) || search === location.search) return;
  // Consecutive edits of one text field share one history entry.
  history[field && field === lastEditedField ? "replaceState" : "pushState"](null, "", search);
  lastEditedField = field?.type === "text" ? field : null;
}

// The cutoffs n, max_errors and max_risk are mutually exclusive in the form.
function clearOtherCutoffs(field) {
  if (!field.matches("[data-cutoff]")) return;
  for (const otherField of optionsForm.querySelectorAll("[data-cutoff]")) if (otherField !== field) otherField.value = "";
}

optionsForm.addEventListener("input", ({ target }) => {
  clearOtherCutoffs(target);
  latestRequestId += 1;
  setStale(true);
  clearTimeout(debounceTimer);
  debounceTimer = setTimeout(submitOptions, 200, target);
});
optionsForm.addEventListener("focusout", () => { lastEditedField = null; });
optionsForm.addEventListener("submit", (event) => { event.preventDefault(); submitOptions(lastEditedField); });

addEventListener("popstate", async () => {
  if (location.search === renderedSearch && errorMessage.hidden) return; // only the URL fragment has changed
  clearTimeout(debounceTimer);
  lastEditedField = null;
  const newForm = (await loadPage(location.search))?.getElementById("options-form");
  for (const field of newForm?.querySelectorAll("select, input:not([type=hidden])") ?? []) {
    Object.assign(optionsForm.elements[field.name], { value: field.value, checked: field.checked });
  }
});

// Apply any input that was entered before this script loaded.
for (const field of optionsForm.querySelectorAll("[data-cutoff]")) {
  if (field.value !== field.defaultValue) field.dispatchEvent(new Event("input", { bubbles: true }));
}
