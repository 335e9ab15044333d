const data = JSON.parse(document.getElementById("embedded").textContent);

for (const element of document.querySelectorAll("[data-figure]")) {
  const figure = data.figures[element.dataset.figure];
  element.style.height = `${figure.layout.height}px`;
  Plotly.newPlot(element, figure.data, figure.layout, { displayModeBar: false, responsive: true });
}

const byId = (id) => document.getElementById(id);
const rounded = (value, digits = 0) => value.toLocaleString("en", { maximumFractionDigits: digits });

function showOperatingPoint() {
  const at = (column) => data.points[column][byId("slider").value];
  // The first point flags everything, so its precision is the defect rate.
  const defects = 1000 * data.points.precision[0];
  const escapes = defects * (1 - at("recall"));
  const falseCalls = Math.max(1000 * at("share_flagged") - (defects - escapes), 0);
  const cost = escapes * byId("miss-cost").value + falseCalls * byId("false-call-cost").value;
  const shown = {
    threshold: at("threshold").toPrecision(3) + (at("chosen") ? " (the model's own)" : ""),
    escapes: rounded(escapes, 1),
    "false-calls": rounded(falseCalls, 1),
    workload: rounded(1000 * at("review_share"), 1),
    cost: rounded(cost, 1),
  };
  for (const count of ["tp", "fp", "fn", "tn"]) shown[count] = rounded(at(count));
  for (const [name, text] of Object.entries(shown)) byId(`at-${name}`).textContent = text;
}

if (data.points) {
  byId("slider").max = data.points.threshold.length - 1;
  byId("slider").value = data.points.chosen.indexOf(true);
  byId("threshold").addEventListener("input", showOperatingPoint);
  showOperatingPoint();
}
