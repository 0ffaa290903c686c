// The keyboard. A key presses the link or button that has it as `data-key`, or goes to such a field.
// `data-help` lists it under `?`. j and k move through the elements that have `data-row`.
{
  const FIELDS = "textarea, select, input:not([type=radio], [type=checkbox], [type=submit])";
  const dialog = document.getElementById("keys");
  const opener = document.getElementById("show-keys");
  let prefix = "";

  const listUsable = (selector) =>
    [...document.querySelectorAll(selector)].filter((element) => !element.disabled && element.getClientRects().length);

  function listKeys() {
    const keys = new Map();
    for (const element of listUsable("main [data-key][data-help]")) keys.set(element.dataset.key, element.dataset.help);
    if (listUsable("[data-row]").length && !keys.has("j")) keys.set("j", "Next row").set("k", "Previous row");
    if (document.querySelector("main textarea")) keys.set("Esc", "Leave a field");
    if (document.querySelector("main [data-default]")) keys.set("Ctrl Enter", "Send what you typed");
    for (const element of listUsable(".bar [data-key]")) keys.set(element.dataset.key, element.dataset.help);
    return keys;
  }

  function showKeys() {
    const make = (tag, textContent) => Object.assign(document.createElement(tag), { textContent });
    const list = dialog.querySelector("dl");
    list.replaceChildren();
    for (const [key, help] of listKeys()) {
      const term = make("dt", "");
      term.append(...key.split(" ").map((part) => make("kbd", part)));
      list.append(term, make("dd", help));
    }
    dialog.showModal();
  }

  function moveRow(step) {
    const rows = listUsable("[data-row]");
    const current = rows.findLastIndex((row) => row.contains(document.activeElement));
    const row = rows[Math.max(0, Math.min(rows.length - 1, current + step))];
    const target = row?.matches("a, summary, [tabindex]") ? row : row?.querySelector("a, summary, button");
    target?.focus();
  }

  function press(key) {
    const element = listUsable("[data-key]").find((element) => element.dataset.key === key);
    if (element?.matches(FIELDS)) element.focus();
    else if (element) element.click();
    else if (key === "j") moveRow(1);
    else if (key === "k") moveRow(-1);
    else return false;
    return true;
  }

  function handleKeyInField(event) {
    if (event.key === "Escape") event.target.blur();
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
      event.preventDefault();
      event.target.form?.querySelector("[data-default]")?.click();
    }
  }

  document.addEventListener("keydown", (event) => {
    if (event.defaultPrevented || event.isComposing || dialog.open) return;
    if (event.target.matches(FIELDS)) return handleKeyInField(event);
    const isAltGraph = event.getModifierState("AltGraph"); // Many layouts need it for [ and ].
    if (!isAltGraph && (event.ctrlKey || event.metaKey || event.altKey)) return;
    // A key that is held down may move, but must not decide one thing after another.
    if (event.repeat && !"jk".includes(event.key)) return;
    const key = prefix + event.key;
    prefix = key === "g" ? "g " : "";
    if (press(key)) event.preventDefault();
  });

  opener.hidden = false;
  opener.addEventListener("click", showKeys);
}
