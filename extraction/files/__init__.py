"""Read and write files of documents, annotations, references and outputs."""
