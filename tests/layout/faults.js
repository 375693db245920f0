// List what a reader could not read in the open page. With `print`, the page is styled for paper.
async ({ print, smallest }) => {
  const faults = [];
  const quoted = (node) => JSON.stringify(node.textContent.trim().slice(0, 60));

  // Firefox cannot be told to show a page as it prints, so the two media change places.
  if (print) {
    for (const sheet of document.styleSheets) {
      for (const { media } of [...sheet.cssRules].filter((rule) => rule.media)) {
        media.mediaText = media.mediaText.replace(/screen|print/g, (name) => (name == "print" ? "screen" : "print"));
      }
    }
  }
  for (const details of document.querySelectorAll("details.long")) details.open = true;
  await Promise.all([...document.images].map((image) => image.decode()));
  const pageWidth = document.documentElement.clientWidth;

  // A line's box is taller than its letters, so boxes may share their edges.
  function overlap(a, b) {
    const across = Math.min(a.right, b.right) - Math.max(a.left, b.left);
    const down = Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top);
    return across > 1.5 && down > 0.4 * Math.min(a.height, b.height, a.width + 6, b.width + 6);
  }

  function findOverlaps(texts, where) {
    texts.sort((a, b) => a.box.top - b.box.top);
    texts.forEach((text, place) => {
      for (let next = place + 1; next < texts.length && texts[next].box.top < text.box.bottom; next++) {
        const other = texts[next];
        if (other.node != text.node && overlap(text.box, other.box)) {
          faults.push(`${where}: ${quoted(text.node)} overlaps ${quoted(other.node)}`);
        }
      }
    });
  }

  function scrollerOf(element) {
    while (element && !/auto|scroll/.test(getComputedStyle(element).overflowX)) element = element.parentElement;
    return print ? null : element;
  }

  function checkPage() {
    if (document.documentElement.scrollWidth > pageWidth) faults.push("page: wider than the window");
    const texts = [];
    const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
    for (let node; (node = walker.nextNode()); ) {
      const parent = node.parentElement;
      if (!node.data.trim() || parent.closest("math, details:not([open])") || !parent.checkVisibility()) continue;
      const range = document.createRange();
      range.selectNodeContents(node);
      const cell = parent.closest("td, th")?.getBoundingClientRect();
      const scroller = scrollerOf(parent);
      for (const box of range.getClientRects()) {
        if (!scroller && (box.left < -1 || box.right > pageWidth + 1)) {
          faults.push(`${cell ? "lost column" : "page"}: ${quoted(node)} is clipped`);
        } else if (cell && (box.left < cell.left - 1 || box.right > cell.right + 1)) {
          faults.push(`table: ${quoted(node)} spills out of its cell`);
        } else if (!scroller?.matches("nav")) {
          texts.push({ node, box });
        }
      }
    }
    findOverlaps(texts, "page");
    for (const maths of document.querySelectorAll(".equation")) {
      if (print && maths.scrollWidth > maths.clientWidth + 1) faults.push(`page: ${quoted(maths)} is clipped`);
    }
    for (const warning of document.querySelectorAll("p.warning")) faults.push(`warning: ${quoted(warning)}`);
  }

  // A script cannot look inside an image, so its drawing is put in the page at the same size.
  function checkFigure(image) {
    const where = `figure ${JSON.stringify(image.alt.slice(0, 40))}`;
    if (!image.src.startsWith("data:image/svg+xml")) return faults.push(`${where}: its text is not text`);
    const bytes = Uint8Array.from(atob(image.src.split(",")[1]), (letter) => letter.charCodeAt(0));
    const svg = new DOMParser().parseFromString(new TextDecoder().decode(bytes), "image/svg+xml").documentElement;
    const shown = image.getBoundingClientRect();
    if (!scrollerOf(image) && (shown.left < -1 || shown.right > pageWidth + 1)) faults.push(`${where}: is clipped`);
    const holder = document.body.appendChild(document.createElement("div"));
    holder.attachShadow({ mode: "open" }).append(svg);
    svg.style = `width: ${shown.width}px; height: ${shown.height}px`;

    const frame = svg.getBoundingClientRect();
    const { width, height } = svg.viewBox.baseVal;
    const scale = Math.min(shown.width / width, shown.height / height);
    const nodes = [...svg.querySelectorAll("text")].filter((node) => node.textContent.trim());
    const texts = nodes.map((node) => ({ node, box: node.getBoundingClientRect() }));
    for (const { node, box } of texts) {
      const out = Math.max(frame.left - box.left, box.right - frame.right, frame.top - box.top, box.bottom - frame.bottom);
      if (out > 1.5) faults.push(`${where}: ${quoted(node)} is clipped`);
      if (node.textContent.includes("…")) faults.push(`${where}: ${quoted(node)} is cut short`);
    }
    const least = scale * Math.min(...nodes.map((node) => parseFloat(getComputedStyle(node).fontSize)));
    if (least < smallest) faults.push(`${where}: has text of ${least.toFixed(1)} px`);
    findOverlaps(texts, where);

    const plots = [...svg.querySelectorAll("[id^=axes_] > [id^=patch_]:first-child")].map((plot) => plot.getBoundingClientRect());
    for (const plot of plots) {
      if (plot.width < 60 * scale || plot.height < 15 * scale) {
        if (plot.height < 4 * plot.width) faults.push(`${where}: a plot is squeezed flat`); // Not a colour bar.
      }
      for (const legend of svg.querySelectorAll("[id^=legend_]")) {
        if (overlap(legend.getBoundingClientRect(), plot)) faults.push(`${where}: the legend covers the data`);
      }
    }
    holder.remove();
  }

  checkPage();
  for (const image of document.querySelectorAll("figure img")) checkFigure(image);
  return [...new Set(faults)];
}
