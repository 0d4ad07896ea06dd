"""Reading and writing files: tables, documents and downloads."""
