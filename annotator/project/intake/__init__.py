"""Taking records into a project during an import."""
