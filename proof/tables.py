"""Reads the names in the library tables, so that a new row is checked without being listed here."""

import re

from product import CHECKOUT


def names(module: str, table: str) -> list[str]:
    source = (CHECKOUT / "linter/src/library" / f"{module}.rs").read_text()
    rows = re.search(rf"(?ms)const {table}: Table<\w+> = &\[(.*?)\];$", source)
    if rows is None:
        raise SystemExit(f"linter/src/library/{module}.rs has no table {table}")
    first_columns = re.findall(r'(?s)\(\s*"(.*?)",', rows[1])
    return " ".join(first_columns).replace("\\", " ").split()
