"use strict";
// The dialog in which a person says where each document of a file starts.

/** Resolves to the page numbers of each document, as in [[1, 2], [3]], or to null if it is cancelled. */
async function askForGroups(store, { siblings, extracted }) {
  const pages = new Map(); // by number; several receipts on one sheet share a page
  for (const sibling of siblings) {
    const images = remembered((first) =>
      store.images({ id: sibling.id, extracted: { ...extracted, pages: sibling.pages } }, first),
    );
    sibling.pages.forEach(({ number }, index) => {
      const offset = index % store.pagesAtOnce;
      const address = async () => (await images(index + 1 - offset))[offset];
      pages.set(number, { number, address, owner: sibling.id, documents: (pages.get(number)?.documents ?? 0) + 1 });
    });
  }
  const ordered = [...pages.values()].sort((a, b) => a.number - b.number);
  const observer = new IntersectionObserver((seen) => {
    for (const { target } of seen.filter((entry) => entry.isIntersecting)) {
      observer.unobserve(target);
      const show = (address) => (target.src = address);
      pages
        .get(Number(target.dataset.number))
        .address()
        .then(show, () => {}); // the page's number is enough
    }
  });
  const tile = (page, index) => {
    const checked = page.owner !== ordered[index - 1]?.owner;
    page.starts = html("input", { type: "checkbox", checked, disabled: index === 0 });
    const picture = html("img", { alt: "", "data-number": page.number });
    observer.observe(picture);
    page.isCut = page.documents > 1 && html("input", { type: "checkbox", checked: true });
    const start = html("label", {}, picture, html("span", {}, page.starts, `Page ${page.number}`));
    return html(
      "div",
      {},
      start,
      page.isCut && html("label", {}, html("span", {}, page.isCut, `Holds ${page.documents} documents`)),
    );
  };
  const content = [
    html("p", {}, "Tick each page on which a new document starts."),
    html("div.thumbnails", {}, ordered.map(tile)),
    html("p", {}, "Documents whose pages change are read again, and lose their corrections and decisions."),
  ];
  const isConfirmed = await confirmed("Split or join pages", content, "Apply");
  observer.disconnect();
  const groups = [];
  for (const { number, starts, isCut, documents } of ordered) {
    if (starts.checked) groups.push([]);
    groups.at(-1).push(number);
    for (let more = 1; isCut.checked && more < documents; more++) groups.push([number]);
  }
  return isConfirmed ? groups : null;
}
