from annotator.cli.main import run

run()
