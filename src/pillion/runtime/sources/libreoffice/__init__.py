"""LibreOffice's documents, through its own API (UNO). See docs/documents.md."""
