"""The results as a Markdown table."""


def _figure(value, unit):
    return "" if value is None else f"{value:,.0f} {unit}"


def table(rows):
    lines = ["| Work | Pillion | cua-driver | Ratio | Floor | cua-driver's answer |", "|---|--:|--:|--:|--:|---|"]
    for row in rows:
        ratio = f"{row.peer / row.ours:.1f}×" if row.peer and row.ours else ""
        figures = [_figure(value, row.unit) for value in (row.ours, row.peer)]
        work = row.work.replace("  ", "… ")
        lines.append(f"| {' | '.join([work, *figures, ratio, _figure(row.floor, row.unit), row.note])} |")
    return "\n".join(lines)
