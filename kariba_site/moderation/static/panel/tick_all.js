// Ticks every row of a list, or none if all are ticked.
const button = document.getElementById("tick-all");
const boxes = [...button.form.elements].filter((each) => each.type === "checkbox");

button.hidden = false;
button.addEventListener("click", () => {
  const ticked = !boxes.every((box) => box.checked);
  for (const box of boxes) box.checked = ticked;
});
