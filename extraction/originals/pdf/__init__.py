"""Read and draw PDFs, through PDFium. Only the child process imports this."""
