// Every action is a real link or form. This adds keys, focus and notices on top of them.

const notices = document.getElementById("notices");
let requestsInFlight = 0;

function isTyping(target) {
  return target.matches("textarea, select, input:not([type=checkbox], [type=radio]), [contenteditable]");
}

// A key presses the element that names it in data-key.
document.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.metaKey || event.ctrlKey)) {
    event.target.form?.requestSubmit();
    return;
  }
  if (event.isComposing || event.keyCode === 229 || event.metaKey || event.ctrlKey || event.altKey) return;
  const isEscape = event.key === "Escape";
  if (!isEscape && (isTyping(event.target) || document.documentElement.dataset.shortcuts === "off")) return;
  const popover = document.querySelector(":popover-open");
  if (popover && event.key !== "?") return;
  const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
  const control = document.querySelector(`[data-key="${CSS.escape(key)}"]`);
  if (!control) return;
  event.preventDefault();
  // A held key, or one pressed before the next card has come, would decide an unseen card.
  if (event.repeat || requestsInFlight > 0) return;
  if (key === "a" && control.closest("[data-flagged]") && control.getAnimations().length) return;
  if (isTyping(control)) control.focus();
  else control.click();
});

// A double click sends a form once. The second request would take the place of the first's answer.
const DOUBLE_CLICK_MS = 2000;
const sentAt = new WeakMap();

document.addEventListener("submit", (event) => {
  if (event.defaultPrevented || !event.submitter || event.target.getAttribute("method") !== "post") return;
  if (event.timeStamp - sentAt.get(event.target) < DOUBLE_CLICK_MS) event.preventDefault();
  else sentAt.set(event.target, event.timeStamp);
});

function swapsWorkspace(event) {
  return event.detail.target.matches("[data-workspace]");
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
  const field = document.querySelector("#editor :is(textarea, input[type=text]), #merger select");
  (field ?? document.querySelector("[data-focus]"))?.focus({ preventScroll: true });
});

document.addEventListener("change", (event) => {
  if (event.target.matches("[data-submit]")) event.target.form.requestSubmit();
  if (event.target.matches("[data-select-all]")) {
    for (const box of document.querySelectorAll("[name=seen]")) box.checked = event.target.checked;
  }
});

for (const failure of ["htmx:sendError", "htmx:responseError"]) {
  document.addEventListener(failure, (event) => {
    if (event.detail.requestConfig.verb === "get" && !swapsWorkspace(event)) return;
    const notice = document.createElement("p");
    notice.className = "notice no";
    notice.textContent = document.body.dataset.offline;
    notices.replaceChildren(notice);
  });
}

notices.addEventListener("click", () => notices.replaceChildren());

// A table that scrolls sideways and holds no link can't otherwise be reached by keyboard.
htmx.onLoad(() => {
  for (const box of document.querySelectorAll(".box:has(> table):not(:has(a, button))")) box.tabIndex = 0;
});
