// What was typed stays on the page until the server has taken it. Nothing is stored in the browser.
{
  const TYPED = "textarea, input:is([type=text], [type=search], [type=url], [type=email], [type=number], [type=password], :not([type]))";
  // Signing in and a confirming word hold nothing worth keeping.
  const FORMS = "form[method=post]:not(:has([name=username][autocomplete=username], [name=old_password], [name=new_password1], [name=confirm]))";
  const sending = new WeakSet();
  let discarded = false;

  // A form that the server sent back holds what was typed as its defaults.
  const isUnsaved = (form) =>
    form.matches("[data-unsaved], :has(.errorlist)") ||
    [...form.querySelectorAll(TYPED)].some((field) => field.value !== field.defaultValue && field.value.trim());
  const unsavedIn = (root) => [...root.querySelectorAll(FORMS)].filter((form) => !sending.has(form) && isUnsaved(form));
  const mayDiscard = () => confirm(document.body.dataset.discard);

  addEventListener("beforeunload", (event) => {
    if (!discarded && unsavedIn(document).length) event.preventDefault();
  });

  document.addEventListener("htmx:confirm", (event) => {
    const { target, elt, triggeringEvent } = event.detail;
    if (unsavedIn(target).every((form) => form.contains(elt))) return;
    const isAskedFor = ["click", "submit"].includes(triggeringEvent?.type);
    if (!(isAskedFor && mayDiscard())) event.preventDefault();
  });

  document.addEventListener("click", (event) => {
    if (event.defaultPrevented || !event.target.closest("a[data-key=Escape]") || !unsavedIn(document).length) return;
    discarded = mayDiscard();
    if (!discarded) event.preventDefault();
  });

  // Signing in again, in another tab, replaces the token that this page was drawn with.
  const token = () => document.cookie.match(/(?:^|; )signoff_csrf=(\w+)/)?.[1];

  document.addEventListener("submit", (event) => {
    const field = event.target.elements.csrfmiddlewaretoken;
    if (field) field.value = token() ?? field.value;
  }, { capture: true });

  document.addEventListener("htmx:configRequest", ({ detail }) => {
    if (!token()) return;
    detail.headers["X-CSRFToken"] = token();
    delete detail.parameters.csrfmiddlewaretoken;
  });

  document.addEventListener("submit", async (event) => {
    const form = event.target;
    if (event.defaultPrevented || !form.matches(FORMS) || !isUnsaved(form)) return;
    event.preventDefault();
    if (sending.has(form)) return;
    sending.add(form);
    form.ariaBusy = "true";
    if (await send(form, event.submitter).catch(sayOffline)) return;
    sending.delete(form);
    form.ariaBusy = null;
  });

  // Gives true if the form is done with. `PageMiddleware` answers a redirect or a refusal in place.
  async function send(form, submitter) {
    const fields = new FormData(form, submitter);
    const url = submitter?.getAttribute("formaction") || form.getAttribute("action") || location.href;
    const body = form.enctype === "multipart/form-data" ? fields : new URLSearchParams(fields);
    const response = await fetch(url, { method: "POST", body, headers: { "Signoff-In-Place": "true" } });
    if (response.headers.has("HX-Redirect")) {
      open(new URL(response.headers.get("HX-Redirect"), response.url));
      return true;
    }
    const notices = response.headers.get("HX-Retarget");
    if (!notices && ![200, 409, 422].includes(response.status)) throw new Error(response.statusText);
    htmx.swap(notices ?? "body", await response.text(), { swapStyle: "innerHTML" });
    if (notices) return false;
    document.querySelector(".errorlist, main .notice.no")?.scrollIntoView({ block: "center" });
    document.querySelector("[aria-invalid=true]")?.focus();
    return true;
  }

  function open(url) {
    if (url.pathname + url.search !== location.pathname + location.search) return location.assign(url);
    // Going to a fragment of this page would not load it again.
    history.replaceState(null, "", url);
    location.reload();
  }
}
