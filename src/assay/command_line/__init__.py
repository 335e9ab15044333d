"""The `assay` command. Kedro reserves the name `cli` in a project's package."""
