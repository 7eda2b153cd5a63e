"""A report for a terminal, Markdown, LaTeX or a spreadsheet."""

import textwrap

from crossword_cp.bench.report.summary import Report
from crossword_cp.plumbing.tables import (
    LATEX,
    MARKDOWN,
    SPREADSHEET,
    escape,
    printable,
    render_table,
)


def report_text(report: Report, style: str, *, max_instances: int | None = None) -> str:
    if style in SPREADSHEET:
        return render_table(report.run_table(), style) + "\n"
    parts = [escape(report.headline, style)]
    if report.disagreements:
        parts.append(_heading("Disagreements", style))
    for item in report.disagreements:
        parts += [escape(f"{item.instance}: {item.message}", style), _command(item.command, style)]
    if comparison := report.comparison:
        parts.append(_heading("Against the older folder", style))
        lines = comparison.regressions or [f"No regression in {comparison.compared} runs."]
        parts += [escape(line, style) for line in lines + comparison.notes]
    tables = [report.ranking_table()]
    if max_instances is None or len(report.instances) <= max_instances:
        tables.append(report.instance_table())
    for table in tables:
        parts += [_heading(table.title, style), render_table(table, style)]
        if table.notes:
            parts.append(
                textwrap.fill(escape(" ".join(table.notes), style), 100, break_on_hyphens=False)
            )
    return "\n\n".join(parts) + "\n"


def _heading(title: str, style: str) -> str:
    if style in LATEX:
        return f"\\subsection*{{{title}}}"
    return f"## {title}" if style in MARKDOWN else title


def _command(command: str, style: str) -> str:
    if style in LATEX:
        return f"\\texttt{{{escape(command, style)}}}"
    return f"    {printable(command)}"  # in Markdown, a code block
