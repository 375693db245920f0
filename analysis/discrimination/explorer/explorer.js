// Every explorer carries this script, so each run wakes those that are not yet live.
document.querySelectorAll(".cutoff-explorer:not(.ce-live)").forEach((root) => {
  const stops = JSON.parse(root.dataset.stops);
  const slider = root.querySelector("input");
  const plot = root.querySelector(".ce-plot");

  function show() {
    const stop = slider.valueAsNumber;
    for (const field of root.querySelectorAll("[data-show]")) {
      field.textContent = stops[field.dataset.show][stop];
    }
    plot.style.setProperty("--x", stops.points[stop][0] + "%");
    plot.style.setProperty("--y", stops.points[stop][1] + "%");
    const spoken = ["rule", "sensitivity", "specificity"].map((name) => name + " " + stops[name][stop]);
    slider.setAttribute("aria-valuetext", spoken.join(", "));
  }

  function moveToPointer(event) {
    const box = plot.getBoundingClientRect();
    const x = (100 * (event.clientX - box.left)) / box.width;
    const y = (100 * (event.clientY - box.top)) / box.height;
    const distances = stops.points.map((point) => Math.hypot(point[0] - x, point[1] - y));
    slider.value = distances.indexOf(Math.min(...distances));
    show();
  }

  slider.addEventListener("input", show);
  // A phone has fewer pixels along the slider than a finger would need to reach every stop.
  for (const button of root.querySelectorAll("[data-step]")) {
    button.addEventListener("click", () => {
      slider.valueAsNumber += Number(button.dataset.step);
      show();
    });
  }
  // JupyterLab takes any key that reaches the notebook, so the slider moves itself.
  root.addEventListener("keydown", (event) => event.stopPropagation());
  slider.addEventListener("keydown", (event) => {
    const all = stops.points.length;
    const page = Math.ceil(all / 10);
    const arrows = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1 };
    const step = { ...arrows, PageDown: -page, PageUp: page, Home: -all, End: all }[event.key];
    if (!step || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    slider.valueAsNumber += step;
    show();
  });
  plot.addEventListener("pointerdown", (event) => {
    // A finger that lands away from the point may be scrolling the page.
    const scrolling = event.pointerType === "touch" && !event.target.matches(".ce-point");
    if (event.button || scrolling) return;
    plot.setPointerCapture(event.pointerId);
    moveToPointer(event);
  });
  plot.addEventListener("pointermove", (event) => {
    if (plot.hasPointerCapture(event.pointerId)) moveToPointer(event);
  });
  plot.addEventListener("click", (event) => {
    moveToPointer(event);
    slider.focus({ preventScroll: true });
  });

  for (const control of root.querySelectorAll("[hidden]")) control.hidden = false;
  root.classList.add("ce-live");
  show();
});
