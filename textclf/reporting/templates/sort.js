
for (const table of document.querySelectorAll("table.sortable")) {
  const headings = [...table.tHead.rows[0].cells], body = table.tBodies[0];
  headings.forEach((heading, column) => heading.addEventListener("click", () => {
    const sign = heading.ariaSort === "ascending" ? -1 : 1;
    const text = (row) => row.cells[column].textContent;
    const number = (row) => Number(text(row).replace(/[>,%]/g, ""));
    const rows = [...body.rows], areNumbers = !rows.map(number).some(isNaN);
    rows.sort((a, b) => sign * (areNumbers ? number(a) - number(b) : text(a).localeCompare(text(b))));
    body.append(...rows);
    for (const other of headings) other.ariaSort = null;
    heading.ariaSort = sign > 0 ? "ascending" : "descending";
  }));
}
