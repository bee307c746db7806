"""What the tests of backup and purge share."""

import shutil

import duckdb

SECRET = "zqxsecret"
PASSAGE = f"The vault code is {SECRET}, and it changes yearly."


def note(sequence, id_, value, run="base"):
    return {"type": "label", "sequence": sequence, "run": run, "id": id_, "kind": "note", "value": value}


def tables(project):
    """Every row, from a copy of the files, since a server may have them open."""
    copy = project.path.with_name("scanned")
    shutil.rmtree(copy, ignore_errors=True)
    shutil.copytree(project.path, copy)
    found = {}
    for file in copy.glob("*.duckdb"):
        with duckdb.connect(file) as connection:
            for (name,) in connection.execute("SHOW TABLES").fetchall():
                found[file.stem, name] = connection.execute(f"FROM {name}").fetchall()
    return found


def originals(project, but=()):
    return {
        name: rows for name, rows in tables(project).items() if name[0] != "scores" and name[1] not in but
    }


def holders(project, text=SECRET):
    """DuckDB compresses, so the bytes alone would prove nothing. Nor would the tables, without deleted rows."""
    files = [
        file for file in project.path.rglob("*") if file.is_file() and text.encode() in file.read_bytes()
    ]
    return [file.name for file in files] + [
        name for name, rows in tables(project).items() if text in str(rows)
    ]
