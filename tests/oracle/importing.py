"""Writing the sources as files, and importing them in any order that the manual allows."""

from collections import Counter

from tests.support import read_lines, write_lines


def question_line(files, id_, with_gold):
    line = {"id": id_, "question": f"What does the handbook say on topic {id_}?"}
    gold = files.gold.rows[id_] if with_gold else []
    chunk_field = "relevant_doc_ids" if files.mix.gold == "misnamed" else "relevant_chunk_ids"
    for mention in gold:
        if mention.text:
            quote = {"quote": mention.text} | ({"doc_id": mention.doc_id} if mention.doc_id else {})
            line.setdefault("evidence", []).append(quote)
        elif mention.chunk_id:
            line.setdefault(chunk_field, []).append(mention.chunk_id)
        else:
            line.setdefault("relevant_doc_ids", []).append(mention.doc_id)
    return line


def _run_lines(files, run):
    is_list, is_first = run.style.row.endswith("list"), run is files.runs[0]
    for id_, rows in run.rows.items():
        line = question_line(files, id_, files.mix.gold_in_run and is_first) | {"answer": "See the handbook."}
        line["retrieved"] = [(row.chunk_id or row.doc_id) if is_list else row.fields() for row in rows]
        if files.mix.index_version:
            line["run_config"] = {"index_version": "9" if run.chunking == files.runs[0].chunking else "10"}
        yield line


def _names_its_chunks(run):
    """An id in a plain list does not say that it is a chunk's."""
    return "chunk" in run.style.row.split("+")


def _label_lines(run, project, folder):
    if _names_its_chunks(run):
        targets = {id_: [row.chunk_id for row in rows] for id_, rows in run.rows.items()}
    else:  # The project has made up ids for these rows, and its export tells them.
        project.export("run", folder / "targets.jsonl", run=run.name)
        lines = read_lines(folder / "targets.jsonl")
        targets = {line["id"]: [row["chunk_id"] for row in line["retrieved"]] for line in lines}
    for id_, rows in run.rows.items():
        common, seen = {"reviewer": "r1", "run": run.name, "id": id_}, Counter()
        if any(row.label for row in rows):
            yield common | {"kind": "answerable", "value": "yes"}
        for row, target in zip(rows, targets[id_], strict=True):
            if row.label:
                mark = {"kind": "evidence", "target": target, "occurrence": seen[target], "value": row.label}
                yield common | mark
            seen[target] += 1


def plan(random, files):
    """A list of commands, each a list of file names. The command `metrics` asks for metrics."""
    # For each file, the files that must come in an earlier command, and those that may also come with it.
    after = {source.name: set() for source in files.sources}
    not_before = {name: set() for name in after}
    if files.mix.gold_in_run:
        del after["gold"]
    for run in files.runs:
        if len(files.corpora) == 2 and run.corpus is files.corpora[0]:
            after["corpus2"] |= {"corpus1", run.name}
        elif len(files.corpora) == 2:
            not_before[run.name].add("corpus2")
        if run.style.review != "none":
            after[f"labels-{run.name}"] = set() if _names_its_chunks(run) else {run.name}
            not_before[f"labels-{run.name}"] = {run.name}
    commands, done, split_rate = [[]], set(), random.choice((0, 0.3, 0.3, 1))
    while len(done) < len(after):
        name = random.choice([n for n in after if n not in done and after[n] | not_before[n] <= done])
        if commands[-1] and (after[name].intersection(commands[-1]) or random.random() < split_rate):
            commands += [["metrics"], []] if random.random() < 0.3 else [[]]
        commands[-1].append(name)
        done.add(name)
    return [random.sample(command, len(command)) for command in commands]


def carry_out(commands, files, project, folder):
    sources, imported = {source.name: source for source in files.sources}, []

    def lines(name):
        if name == "gold":
            return [question_line(files, id_, with_gold=True) for id_ in files.gold.rows]
        if name.startswith("labels-"):
            return _label_lines(sources[name.removeprefix("labels-")], project, folder)
        if name.startswith("corpus"):
            return [mention.fields() for mention in sources[name].mentions]
        return _run_lines(files, sources[name])

    for command in commands:
        if command == ["metrics"]:
            for run in imported:
                project.metrics(run, only=["recall@5", "chunk_recall@5"])
        else:
            paths = [write_lines(folder / f"{name}.jsonl", lines(name)) for name in command]
            imported += project.import_files(paths, config={"git_commit": None})["new_runs"]


def set_chunking(source, files, project):
    if source in files.corpora:
        project.set_chunking(corpus=files.corpora.index(source) + 1)
    else:
        project.set_chunking(run=source.name)


def copy_by_exports(files, project, copy, folder):
    paths = [folder / "gold.jsonl"]
    project.export("gold", paths[0])
    for run in files.runs:
        paths.append(folder / f"{run.name}.jsonl")
        project.export("run", paths[-1], run=run.name)
    if project.export("labels", folder / "labels.jsonl"):
        paths.append(folder / "labels.jsonl")
    copy.import_files(paths, config={"git_commit": None})
