// Measures a page as it is laid out, and lists the text that is cut off, broken or covered.
() => {
  const SLACK = 1.5; // pixels lost to rounding
  const LONGEST_NAME = 30; // a longer word has to break somewhere
  const ARROW = 18; // what Chromium keeps for a dropdown's arrow
  const faults = new Set();
  const note = (kind, ...texts) => faults.add(`${kind}: ${texts.map((it) => it.trim().slice(0, 40)).join(" / ")}`);
  const styleOf = getComputedStyle;
  const lineage = (element) => (element ? [element, ...lineage(element.parentElement)] : []);
  const isShown = (element) =>
    element.checkVisibility({ visibilityProperty: true, opacityProperty: true }) &&
    !lineage(element).some((it) => styleOf(it).clipPath !== "none"); // for screen readers alone

  function boxesOf(node, start = 0, end = node.length) {
    const range = new Range();
    range.setStart(node, start);
    range.setEnd(node, end);
    return [...range.getClientRects()].filter((box) => box.width > 0.5);
  }

  // A line's box is taller than its letters, and may overlap the next line's.
  const inked = ({ left, right, top, bottom, height }) => ({ left, right, top: top + height / 4, bottom: bottom - height / 4 });
  const shared = (a, b) => ({
    left: Math.max(a.left, b.left), right: Math.min(a.right, b.right),
    top: Math.max(a.top, b.top), bottom: Math.min(a.bottom, b.bottom),
  });
  const hasArea = (box) => box.right - box.left > SLACK && box.bottom - box.top > SLACK;

  // Gives what can be seen of a line. A name may end in an ellipsis if its title has all of it.
  function visiblePart(node, line) {
    let box = inked(line);
    const mayBeCut = node.parentElement.closest("[title]")?.title === node.data.trim();
    for (const holder of lineage(node.parentElement).slice(0, -2)) {
      const { overflow, display, textOverflow } = styleOf(holder);
      if (overflow === "visible" || ["inline", "contents"].includes(display)) continue;
      const kept = shared(box, holder.getBoundingClientRect());
      const isCut = Object.keys(box).some((side) => Math.abs(box[side] - kept[side]) > SLACK);
      const isAllowed = /auto|scroll/.test(overflow) || (mayBeCut && textOverflow === "ellipsis");
      if (isCut && !isAllowed) note("clipped", node.data);
      if (!hasArea(kept)) return null;
      box = kept;
    }
    if (box.left < -SLACK || box.right > document.documentElement.clientWidth + SLACK) note("off the screen", node.data);
    return box;
  }

  function checkWords(node) {
    if (node.parentElement.closest("code, pre")) return;
    for (const { 0: word, index } of node.data.matchAll(/[^\s\-–—/]+/g)) {
      if (word.length > LONGEST_NAME + 2 || word.includes("@")) continue;
      const boxes = boxesOf(node, index, index + word.length);
      if (boxes.some((box) => box.top >= boxes[0].top + boxes[0].height / 2)) note("broken", word);
    }
  }

  function checkFrame(node, box) {
    const frame = node.parentElement.closest("button, .button, .tag, td, th, .panel, .note");
    const edge = frame?.getBoundingClientRect();
    if (edge?.width && (box.left < edge.left - SLACK || box.right > edge.right + SLACK)) note("spills", node.data);
  }

  function checkCover(node, box) {
    const middle = (box.top + box.bottom) / 2;
    scrollTo({ top: middle - innerHeight / 2, behavior: "instant" });
    for (const x of [box.left + 2, (box.left + box.right) / 2, box.right - 2]) {
      for (const above of document.elementsFromPoint(x, middle - scrollY)) {
        if (above.contains(node)) break;
        const isOpaque = !/rgba\(.*, 0\)/.test(styleOf(above).backgroundColor);
        if (isOpaque && isShown(above)) note("covered", node.data, above.className || above.tagName);
      }
    }
  }

  function checkDropdown(select) {
    const { font, paddingLeft, paddingRight } = styleOf(select);
    const room = select.clientWidth - parseFloat(paddingLeft) - parseFloat(paddingRight) - ARROW;
    const pen = Object.assign(document.createElement("canvas").getContext("2d"), { font });
    for (const { text } of select.options) if (pen.measureText(text).width > room + SLACK) note("cut off", text);
  }

  scrollTo({ top: 0, behavior: "instant" });
  const lines = [];
  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const node = walker.currentNode;
    // Cards are fanned and stacked on purpose, but a pile's top card must show its number.
    if (!node.data.trim() || node.parentElement.closest(".card:not(.pile .card), select, textarea") || !isShown(node.parentElement)) continue;
    checkWords(node);
    for (const line of boxesOf(node)) {
      const box = visiblePart(node, line);
      if (box) lines.push({ node, box });
    }
  }
  for (const [at, { node, box }] of lines.entries()) {
    checkFrame(node, box);
    for (const other of lines.slice(at + 1)) {
      if (other.node !== node && hasArea(shared(box, other.box))) note("overlap", node.data, other.node.data);
    }
  }
  [...document.querySelectorAll("select")].filter(isShown).forEach(checkDropdown);
  for (const { node, box } of lines) checkCover(node, box);
  scrollTo({ top: 0, behavior: "instant" });
  if (document.documentElement.scrollWidth > innerWidth) faults.add("the page scrolls sideways");
  return [...faults];
}
