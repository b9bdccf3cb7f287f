"""Tables for a paper."""

from collections.abc import Sequence

from bearinglab.support.text import printable

ESCAPES = str.maketrans(
    {character: rf"\{character}" for character in "&%$#_{}"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        # At the start of a row, these would be read as options of the line break before them.
        "[": "{[}",
        "*": "{*}",
        "–": "--",
        "\n": " ",
    }
)
MARKS = {"better": "$^{+}$", "worse": "$^{-}$"}


def escaped(text: str) -> str:
    r"""`text` as LaTeX prints it.

    >>> print(escaped(r"50% of a_b \input{x}"))
    50\% of a\_b \textbackslash{}input\{x\}
    """
    return printable(text).translate(ESCAPES)


def latex_table(
    header: Sequence[str], rows: Sequence[Sequence[tuple[str, str]]], caption: str
) -> str:
    """A booktabs table. A cell is its text and its verdict, which marks it.

    Against a baseline, better and worse get a sign. Otherwise the best and its ties are bold.
    """
    has_baseline = any(verdict == "baseline" for row in rows for _, verdict in row)

    def cell(text: str, verdict: str) -> str:
        if has_baseline:
            return escaped(text) + MARKS.get(verdict, "")
        is_bold = verdict in ("best", "tie", "unclear", "better")
        return rf"\textbf{{{escaped(text)}}}" if is_bold else escaped(text)

    lines = [
        r"% Needs \usepackage{booktabs}",
        r"\begin{table}",
        r"\centering",
        rf"\caption{{{escaped(caption)}}}",
        rf"\begin{{tabular}}{{{'l' * len(header)}}}",
        r"\toprule",
        " & ".join(map(escaped, header)) + r" \\",
        r"\midrule",
        *(" & ".join(cell(*each) for each in row) + r" \\" for row in rows),
        r"\bottomrule",
        r"\end{tabular}",
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"
