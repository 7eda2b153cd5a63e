"""A report for a terminal, Markdown, LaTeX or a spreadsheet."""

import textwrap

from crossword_cp.benchmarking.report.summary import Report
from crossword_cp.plumbing.tables import (
    LATEX,
    MARKDOWN,
    SPREADSHEET,
    escape,
    paragraph,
    render_table,
    verbatim,
)
from crossword_cp.plumbing.wording import counted


def report_text(report: Report, style: str, *, max_instances: int | None = None) -> str:
    if style in SPREADSHEET:
        return render_table(report.run_table(), style) + "\n"
    parts = [paragraph(line, style) for line in (report.headline, *report.warnings)]
    if report.disagreements:
        parts.append(_heading("Disagreements", style))
    for item in report.disagreements:
        command = item.command if style in (*LATEX, *MARKDOWN, "html") else f"    {item.command}"
        parts += [paragraph(f"{item.instance}: {item.message}", style), verbatim(command, style)]
    if comparison := report.comparison:
        parts.append(_heading(comparison.title, style))
        lines = comparison.regressions or [
            f"{comparison.all_clear} in {counted(comparison.compared, 'run')}."
        ]
        parts += [paragraph(line, style) for line in lines + comparison.notes]
    is_long = max_instances is not None and len(report.instances) > max_instances
    for table in report.tables()[: -1 if is_long else None]:
        parts += [_heading(table.title, style), render_table(table, style)]
        if table.notes:
            notes = paragraph(" ".join(table.notes), style)
            parts.append(textwrap.fill(notes, 100, break_on_hyphens=False))
    return "\n\n".join(parts) + "\n"


def _heading(title: str, style: str) -> str:
    title = escape(title, style)
    if style in LATEX:
        return f"\\subsection*{{{title}}}"
    return f"## {title}" if style in MARKDOWN else f"<h2>{title}</h2>" if style == "html" else title
