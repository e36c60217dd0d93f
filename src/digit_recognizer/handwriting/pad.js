const WIDTH = 420;
const HEIGHT = 260;

function add(parent, tag, properties = {}) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

function render({ model, el }) {
  el.classList.add("digit-pad");
  const left = add(el, "div");
  const canvas = add(left, "canvas", { width: WIDTH, height: HEIGHT, ariaLabel: "Drawing pad" });
  const footer = add(left, "footer");
  const clear = add(footer, "button", { textContent: "Clear" });
  const verdict = add(footer, "strong", { role: "status" });
  const table = add(el, "div", { className: "probabilities" });
  const rows = model.get("probabilities").map((_, digit) => {
    add(table, "span", { textContent: digit });
    return [add(table, "progress", { ariaLabel: `Probability of ${digit}` }), add(table, "output")];
  });

  const pen = Object.assign(canvas.getContext("2d"), {
    lineWidth: 12,
    lineCap: "round",
    lineJoin: "round",
  });
  let drawingPointer = null;

  function lineTo(event) {
    // A narrow screen shows the canvas smaller than it is.
    const scale = WIDTH / canvas.clientWidth;
    pen.lineTo(event.offsetX * scale, event.offsetY * scale);
    pen.stroke();
  }

  function send(drawing) {
    model.set("drawing", drawing);
    model.save_changes();
  }

  // Pointer events cover mouse, touch and pen alike.
  canvas.onpointerdown = (event) => {
    if (drawingPointer !== null || event.button !== 0) return;
    drawingPointer = event.pointerId;
    canvas.setPointerCapture(drawingPointer);
    pen.beginPath();
    lineTo(event);
  };
  canvas.onpointermove = (event) => {
    if (event.pointerId === drawingPointer) lineTo(event);
  };
  canvas.onpointerup = canvas.onpointercancel = (event) => {
    if (event.pointerId !== drawingPointer) return;
    drawingPointer = null;
    send(canvas.toDataURL("image/png").split(",")[1]);
  };
  clear.onclick = () => {
    pen.clearRect(0, 0, WIDTH, HEIGHT);
    send("");
  };

  function show() {
    verdict.textContent = model.get("verdict");
    model.get("probabilities").forEach((probability, digit) => {
      const [bar, number] = rows[digit];
      bar.value = probability;
      number.textContent = `${(100 * probability).toFixed(1)}%`;
    });
  }
  model.on("change:verdict", show);
  model.on("change:probabilities", show);
  show();
}

export default { render };
