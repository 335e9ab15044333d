"""One Kedro pipeline for each stage."""
