// Sorts and filters the students. It moves rows that are already there, and never writes HTML.
const table = document.getElementById("students");
const filter = document.getElementById("filter");
const shown = document.getElementById("shown");
const headers = [...table.tHead.rows[0].cells];
const students = [...table.tBodies].map((body) => ({
  body,
  cells: [...body.rows[0].cells].map((cell) => cell.dataset.value ?? cell.textContent.trim()),
  text: `${body.rows[0].textContent} ${body.dataset.find}`.toLowerCase(),
}));
const byText = new Intl.Collator(undefined, { numeric: true }).compare;

function sort(header) {
  const column = headers.indexOf(header);
  const sign = header.ariaSort === "ascending" ? -1 : 1;
  const compare = header.classList.contains("number") ? (left, right) => left - right : byText;
  headers.forEach((other) => other.removeAttribute("aria-sort"));
  header.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  students.sort(({ cells: { [column]: left } }, { cells: { [column]: right } }) => {
    // A blank is no mark, so it comes last either way.
    return (left === "") - (right === "") || sign * compare(left, right);
  });
  table.replaceChildren(table.tHead);
  students.forEach(({ body }) => table.append(body));
}

function narrow() {
  const words = filter.value.toLowerCase().split(/\s+/);
  for (const { body, text } of students) body.hidden = !words.every((word) => text.includes(word));
  shown.textContent = `${students.filter(({ body }) => !body.hidden).length} of ${students.length}`;
}

// A link from the top of the page leads to a student who may be filtered out, or folded.
function reveal() {
  const body = document.getElementById(location.hash.slice(1));
  if (body?.parentElement !== table) return;
  filter.value = "";
  narrow();
  body.querySelector("details").open = true;
  body.scrollIntoView({ block: "center" });
}

headers.forEach((header) => header.addEventListener("click", () => sort(header)));
filter.addEventListener("input", narrow);
addEventListener("hashchange", reveal);
narrow();
reveal();
