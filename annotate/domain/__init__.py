"""The app's rules, with a folder for each feature. pyproject.toml lists their import order."""
