"""A table's rows as statements that can be understood apart from the table."""

from collections.abc import Iterator, Sequence


def describe_rows(rows: Sequence[Sequence[str]], headed: bool) -> Iterator[str]:
    """`Planet: Mars; Moons: 2` where the first row names the columns, else `Mars: 2`."""
    names = rows[0] if headed and len(rows) > 1 else []
    for row in rows[1:] if names else rows:
        if len(row) == len(names):
            yield "; ".join(f"{name}: {cell}" if name else cell for name, cell in zip(names, row, strict=True) if cell)
        else:
            yield "; ".join(filter(None, row)).replace("; ", ": ", 1)
