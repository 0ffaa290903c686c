// While a label is on its way, keys wait their turn. Each then acts on the output that is shown.
{
  const MODIFIERS = ["Shift", "Control", "Alt", "Meta", "AltGraph", "CapsLock"];
  const waiting = [];
  let isPosting = false;

  function replay(key) {
    const target = document.activeElement ?? document.body;
    if (target.matches("textarea") && key.length === 1) target.value += key;
    else target.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true, cancelable: true }));
  }

  function finishPost(form) {
    isPosting = false;
    const refusal = form.querySelector(".refusal[data-added]");
    // The keys after a label that failed were meant for other outputs than this one.
    if (refusal && waiting.length) refusal.append(` Keys pressed since then were not used: ${waiting.splice(0).join(" ")}`);
    while (waiting.length && !isPosting) replay(waiting.shift());
  }

  function followPost(form) {
    isPosting = true;
    const observer = new MutationObserver(() => {
      if (form.hasAttribute("aria-busy")) return;
      observer.disconnect();
      setTimeout(finishPost, 0, form); // The page takes no other post until this task ends.
    });
    observer.observe(form, { attributeFilter: ["aria-busy"] });
  }

  function holdKey(event) {
    const isShortcut = event.ctrlKey || event.metaKey || event.altKey || MODIFIERS.includes(event.key);
    if (!isPosting || isShortcut || (event.key.length > 1 && event.key !== "Escape")) return;
    event.preventDefault();
    if (!event.repeat) waiting.push(event.key);
  }

  let chosen = null;
  function revealChoice() {
    const radio = document.querySelector(".claims :checked");
    if (!radio || radio === chosen) return;
    chosen = radio;
    // Only the list scrolls, so that the reader keeps their place in the output.
    const item = radio.closest("li");
    item.parentElement.scrollTop = item.offsetTop - (item.parentElement.clientHeight - item.offsetHeight) / 2;
  }

  document.addEventListener("keydown", holdKey, { capture: true });
  addEventListener("submit", (event) => {
    if (!isPosting && event.target.matches("[data-judging][aria-busy]")) followPost(event.target);
  });
  addEventListener("beforeunload", (event) => {
    if (waiting.length) event.preventDefault();
  });
  document.addEventListener("change", revealChoice);
  document.addEventListener("syncd:updated", revealChoice);
  revealChoice();
}
