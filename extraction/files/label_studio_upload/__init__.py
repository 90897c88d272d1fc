"""One upload of a Label Studio export, which is read as several files through a `Source`."""
