"""Get the text and page images of PDF, Word, image and text files."""
