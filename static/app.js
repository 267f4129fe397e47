// Every action is a real link or form. This adds keys, focus and notices on top of them.

const TYPE_AHEAD_MS = 1000;
let requestsInFlight = 0;
let typedAt = -Infinity;

function isTyping(target) {
  return target.matches("textarea, select, input:not([type=checkbox], [type=radio]), [contenteditable]");
}

function controlFor(key) {
  const forSelection = document.querySelector(".rows :checked") && document.querySelector(`[data-selection-key="${CSS.escape(key)}"]`);
  return forSelection || document.querySelector(`[data-key="${CSS.escape(key)}"]`);
}

// In a list of choices, the key of its form's button presses that, unless it is part of a word.
function isForField(event, control) {
  if (!isTyping(event.target)) return false;
  const isInWord = event.timeStamp - typedAt < TYPE_AHEAD_MS;
  const pressesButton = event.target.matches("#merger select") && control?.form === event.target.form && !isInWord;
  if (event.key.length === 1 && !pressesButton) typedAt = event.timeStamp;
  return !pressesButton;
}

// A key presses the element that names it in data-key.
document.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.metaKey || event.ctrlKey)) {
    event.target.form?.requestSubmit();
    return;
  }
  if (event.isComposing || event.keyCode === 229 || event.metaKey || event.ctrlKey || event.altKey) return;
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  const control = controlFor(key);
  if (key !== "Escape" && (isForField(event, control) || document.documentElement.dataset.shortcuts === "off")) return;
  const popover = document.querySelector(":popover-open");
  if (popover && event.key !== "?") return;
  if (!control) {
    if (key === "Escape") dismiss();
    return;
  }
  event.preventDefault();
  // A held key, or one pressed before the next card has come, would decide an unseen card.
  if (event.repeat || requestsInFlight > 0) return;
  if (key === "a" && control.closest("[data-flagged]") && control.getAnimations().length) return;
  if (isTyping(control)) control.focus();
  else control.click();
});

// Escape, with no form to close, takes away the notices, or else the ticks.
function dismiss() {
  if (document.querySelector("#notices .notice")) document.getElementById("notices").replaceChildren();
  else for (const box of document.querySelectorAll(".queue :checked[type=checkbox]")) box.checked = false;
}

// A double click sends a form once. The second request would take the place of the first's answer.
const DOUBLE_CLICK_MS = 2000;
const sentAt = new WeakMap();

document.addEventListener("submit", (event) => {
  if (event.defaultPrevented || !event.submitter || event.target.getAttribute("method") !== "post") return;
  if (event.timeStamp - sentAt.get(event.target) < DOUBLE_CLICK_MS) event.preventDefault();
  else sentAt.set(event.target, event.timeStamp);
});

function swapsWorkspace(event) {
  return event.detail.target?.matches("[data-workspace]");
}

document.addEventListener("htmx:beforeSend", (event) => {
  if (!swapsWorkspace(event)) return;
  requestsInFlight += 1;
  event.detail.xhr.addEventListener("loadend", () => (requestsInFlight -= 1));
});

// Ticks outlive the swap of the list that holds them, unless they were just acted on.
let ticked = [];
let listScroll = 0;

document.addEventListener("htmx:beforeSwap", (event) => {
  if (!swapsWorkspace(event)) return;
  const actedOn = event.detail.requestConfig.elt.closest("#bulk");
  ticked = actedOn ? [] : [...document.querySelectorAll("[name=seen]:checked")].map((box) => box.value);
  listScroll = document.querySelector(".rows")?.scrollTop ?? 0;
});

document.addEventListener("htmx:afterSwap", (event) => {
  if (!swapsWorkspace(event)) return;
  for (const box of document.querySelectorAll("[name=seen]")) box.checked = ticked.includes(box.value);
  document.querySelector(".rows")?.scrollTo(0, listScroll);
  document.querySelector(".rows [aria-current]")?.scrollIntoView({ block: "nearest" });
  if (focusForm()) return;
  const heading = document.querySelector("[data-focus]");
  heading?.focus({ preventScroll: true });
  // On a phone the page scrolls, and may be at the end of the last card.
  if (heading?.getBoundingClientRect().top < 0) heading.closest("[data-workspace]").scrollIntoView();
});

function focusForm() {
  const field = document.querySelector("#editor [aria-invalid=true]") ?? document.querySelector("#editor :is(textarea, input[type=text]), #merger select");
  field?.focus();
  field?.setSelectionRange?.(field.value.length, field.value.length);
  return field;
}

focusForm();

// A link to a turn may be to something in its folded part.
function unfoldTarget() {
  for (const folded of document.querySelectorAll(".turn:target details")) folded.open = true;
}

addEventListener("load", unfoldTarget);
addEventListener("hashchange", unfoldTarget);

document.addEventListener("change", (event) => {
  if (event.target.matches("[data-submit]")) event.target.form.requestSubmit();
  if (event.target.matches("[data-select-all]")) {
    for (const box of document.querySelectorAll("[name=seen]")) box.checked = event.target.checked;
  }
});

function sayOffline() {
  const notice = document.createElement("p");
  notice.className = "notice no";
  notice.textContent = document.body.dataset.offline;
  document.getElementById("notices").replaceChildren(notice);
}

for (const failure of ["htmx:sendError", "htmx:responseError"]) {
  document.addEventListener(failure, (event) => {
    if (event.detail.requestConfig.verb !== "get" || swapsWorkspace(event)) sayOffline();
  });
}

document.addEventListener("click", (event) => {
  if (!event.target.closest("a")) event.target.closest("#notices")?.replaceChildren();
});

// A table that scrolls sideways and holds no link can't otherwise be reached by keyboard.
htmx.onLoad(() => {
  for (const box of document.querySelectorAll(".box:has(> table):not(:has(a, button))")) box.tabIndex = 0;
});
