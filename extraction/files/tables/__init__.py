"""Read CSV files and xlsx workbooks, and lay out tables for export."""
