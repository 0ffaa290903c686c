// Keeps the page current, and posts its forms, without disturbing what the reader is doing.
//
// After each update, `document` gets the event `syncd:updated`. An element with `data-keep` is left
// as it is. An element with an `id` is followed when it moves among its siblings.
{
  const POLL_MS = 1000;
  const REFRESH_MS = 60000; // Times such as "5 min ago" change, and claims run out, with no record.
  const TOAST_MS = 4000;
  const GONE = "syncd ui does not answer. Start it again, and open the URL that it prints.";

  const toast = document.getElementById("toast");
  const live = document.getElementById("live");
  let toastTimer;
  let shownAt = Date.now();
  let postsBegun = 0;
  let isPosting = false;

  const parse = (html) => new DOMParser().parseFromString(html, "text/html");
  const isTyped = (field) => field.value !== field.defaultValue;
  const TEXT_FIELDS = "textarea, input[type=text], input:not([type])";

  function showToast(text) {
    toast.textContent = text;
    clearTimeout(toastTimer);
    toastTimer = setTimeout(() => toast.replaceChildren(), TOAST_MS);
  }

  function removeNotice(address) {
    const url = new URL(address);
    url.searchParams.delete("notice");
    return url;
  }

  // In a form, a field named `id` hides the property.
  function readId(node) {
    return node.getAttribute?.("id") ?? null;
  }

  function updateAttributes(old, fresh) {
    const isReaders = (name) => name === "open"; // Whether a fold is open is the reader's choice.
    for (const name of old.getAttributeNames()) {
      if (!fresh.hasAttribute(name) && !isReaders(name)) old.removeAttribute(name);
    }
    for (const { name, value } of fresh.attributes) {
      if (old.getAttribute(name) !== value && !isReaders(name)) old.setAttribute(name, value);
    }
  }

  function updateNode(old, fresh) {
    if (old.nodeType !== Node.ELEMENT_NODE) {
      if (old.nodeValue !== fresh.nodeValue) old.nodeValue = fresh.nodeValue;
    } else if (!old.hasAttribute("data-keep") && !old.isEqualNode(fresh)) {
      updateAttributes(old, fresh);
      updateChildren(old, fresh);
    }
  }

  // Nodes that stay are never moved, as that would cost them their focus and their scrolling.
  function updateChildren(parent, freshParent) {
    const olds = [...parent.childNodes].filter((node) => !node.matches?.("[data-added]"));
    const freshNodes = [...freshParent.childNodes];
    const matches = matchNodes(olds, freshNodes);
    const kept = new Set(matches.values());
    for (const old of olds) if (!kept.has(old)) old.remove();
    let previous = null;
    for (const fresh of freshNodes) {
      const old = matches.get(fresh);
      if (old) updateNode(old, fresh);
      const isInPlace = old && (!previous || previous.compareDocumentPosition(old) & Node.DOCUMENT_POSITION_FOLLOWING);
      if (!isInPlace) parent.insertBefore(old ?? fresh, previous ? previous.nextSibling : parent.firstChild);
      previous = old ?? fresh;
    }
  }

  // Pairs each fresh node with the first unused old one of the same tag, id and first class.
  function matchNodes(olds, freshNodes) {
    const name = (node) => `${node.nodeName} ${readId(node) ?? "." + node.classList?.[0]}`;
    const unused = new Map();
    for (const old of olds) {
      if (!unused.has(name(old))) unused.set(name(old), []);
      unused.get(name(old)).push(old);
    }
    const matches = new Map();
    for (const fresh of freshNodes) {
      const old = unused.get(name(fresh))?.shift();
      if (old) matches.set(fresh, old);
    }
    return matches;
  }

  // Someone else may decide what the reader is writing about, and then its form is gone.
  function rescueText(fields) {
    for (const field of fields.filter((field) => !field.isConnected)) {
      const note = Object.assign(document.createElement("div"), { className: "notice" });
      const text = Object.assign(document.createElement("pre"), { textContent: field.value });
      note.dataset.added = "";
      note.setAttribute("role", "alert");
      note.append("This changed while you were writing, and your text was not sent:", text);
      document.getElementById("main").prepend(note);
    }
  }

  function show(page, isOtherView) {
    const main = document.getElementById("main");
    const focused = document.activeElement;
    const typed = [...main.querySelectorAll(`form[method=post] :is(${TEXT_FIELDS})`)].filter(isTyped);
    if (isOtherView) {
      main.replaceChildren(...page.getElementById("main").childNodes);
      scrollTo(0, 0);
      (main.querySelector("[autofocus]") ?? main).focus({ preventScroll: true });
    } else {
      updateChildren(main, page.getElementById("main"));
      rescueText(typed);
      if (focused.isConnected && focused !== document.activeElement) focused.focus({ preventScroll: true });
    }
    for (const id of ["place", "sections"]) updateNode(document.getElementById(id), page.getElementById(id));
    document.title = page.title;
    Object.assign(document.body.dataset, page.body.dataset);
    shownAt = Date.now();
    document.dispatchEvent(new CustomEvent("syncd:updated"));
  }

  async function refreshIfChanged() {
    const postsBefore = postsBegun;
    const answer = await fetch(document.body.dataset.changes);
    if (!answer.ok) throw new Error(answer.statusText);
    const isCurrent = (await answer.text()) === document.body.dataset.stamp;
    if (isCurrent && Date.now() - shownAt < REFRESH_MS) return;
    const address = location.href;
    const reply = await fetch(address);
    if (reply.status >= 500) throw new Error(reply.statusText); // A passing fault must not take the page away.
    const page = parse(await reply.text());
    const isOvertaken = postsBegun !== postsBefore || address !== location.href;
    if (!isOvertaken && page.getElementById("main")) show(page, false);
  }

  async function follow() {
    if (!document.hidden && !isPosting) {
      const isLive = await refreshIfChanged().then(() => true, () => false);
      const label = isLive ? "Live" : "Offline";
      if (live.textContent !== label) {
        Object.assign(live, { textContent: label, className: isLive ? "on" : "off", title: isLive ? "" : GONE });
      }
    }
    setTimeout(follow, POLL_MS);
  }

  function showRefusal(form, content) {
    const refusal = Object.assign(document.createElement("div"), { className: "refusal" });
    refusal.dataset.added = "";
    refusal.setAttribute("role", "alert");
    refusal.append(...content);
    form.append(refusal);
    refusal.scrollIntoView({ block: "nearest" });
  }

  async function post(form, submitter) {
    const action = submitter?.getAttribute("formaction") ?? form.getAttribute("action") ?? "";
    const body = new URLSearchParams(new FormData(form, submitter));
    const answer = await fetch(action, { method: "POST", body });
    const text = await answer.text();
    const page = parse(text);
    if (!answer.redirected) {
      showRefusal(form, page.getElementById("refusal")?.childNodes ?? [text]);
      return;
    }
    HTMLFormElement.prototype.reset.call(form);
    const target = removeNotice(answer.url);
    const isOtherView = target.pathname + target.search !== location.pathname + location.search;
    if (isOtherView) history.pushState(null, "", target);
    shownAddress = location.pathname + location.search;
    show(page, isOtherView);
    showToast(page.getElementById("toast").textContent);
  }

  document.addEventListener("submit", async (event) => {
    const form = event.target;
    if (event.defaultPrevented || form.getAttribute("method") !== "post") return;
    event.preventDefault();
    if (isPosting) return; // A second press must not decide what the reader has not yet seen.
    isPosting = true;
    postsBegun += 1;
    form.querySelector(".refusal[data-added]")?.remove();
    form.setAttribute("aria-busy", "true");
    await post(form, event.submitter).catch(() => showRefusal(form, [GONE]));
    form.removeAttribute("aria-busy");
    isPosting = false;
  });

  if (toast.textContent) {
    showToast(toast.textContent);
    history.replaceState(null, "", removeNotice(location.href));
  }
  let shownAddress = location.pathname + location.search;
  addEventListener("popstate", () => {
    if (shownAddress !== location.pathname + location.search) location.reload();
  });
  if (document.body.dataset.changes) follow();
}
