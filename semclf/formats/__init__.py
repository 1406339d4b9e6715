"""Readers and writers. A format's name is also a file suffix that picks it.

A reader is called with a `sources.InputFile` and a `records.ReadOptions`, and yields `records.Record`s.
A writer is called with a `results.OutputPlan`, and returns a `results.Writer`.
"""

READERS = {
    "text": "semclf.formats.documents.reader:read",
    "brat": "semclf.formats.documents.reader:read",
    "html": "semclf.formats.documents.reader:read_html",
    "htm": "semclf.formats.documents.reader:read_html",
    "xhtml": "semclf.formats.documents.reader:read_html",
    "rtf": "semclf.formats.documents.reader:read",
    "docx": "semclf.formats.documents.reader:read",
    "pdf": "semclf.formats.documents.reader:read",
    "ccda": "semclf.formats.documents.reader:read",
    "csv": "semclf.formats.tables.delimited:read",
    "tsv": "semclf.formats.tables.delimited:read",
    "json": "semclf.formats.json:read",
    "jsonl": "semclf.formats.json:read_lines",
    "ndjson": "semclf.formats.json:read_lines",
    "fhir": "semclf.formats.json:read",
    "xlsx": "semclf.formats.tables.excel:read",
    "xlsm": "semclf.formats.tables.excel:read",
    "xls": "semclf.formats.tables.excel:read",
    "ods": "semclf.formats.tables.excel:read",
    "parquet": "semclf.formats.tables.parquet:read",
    "sql": "semclf.formats.tables.sql:read",
    "db": "semclf.formats.tables.sql:read",
    "sqlite": "semclf.formats.tables.sql:read",
    "sqlite3": "semclf.formats.tables.sql:read",
    "hl7": "semclf.formats.hl7v2.reader:read",
    "xml": "semclf.formats.annotated.xml:read",
    "i2b2": "semclf.formats.annotated.xml:read",
    "medlee": "semclf.formats.annotated.xml:read",
}

WRITERS = {
    "text": "semclf.formats.display:Terminal",
    "txt": "semclf.formats.display:Terminal",
    "html": "semclf.formats.display:Html",
    "json": "semclf.formats.json:Json",
    "jsonl": "semclf.formats.json:JsonLines",
    "ndjson": "semclf.formats.json:JsonLines",
    "csv": "semclf.formats.tables.tidy:Tidy",
    "tsv": "semclf.formats.tables.tidy:Tidy",
    "xlsx": "semclf.formats.tables.tidy:Tidy",
    "parquet": "semclf.formats.tables.tidy:Tidy",
    "sql": "semclf.formats.tables.tidy:Tidy",
    "omop": "semclf.formats.tables.omop:NoteNlp",
    "fhir": "semclf.formats.fhir.writer:Fhir",
    "brat": "semclf.formats.annotated.brat:Brat",
    "xml": "semclf.formats.annotated.xml:Xml",
    "i2b2": "semclf.formats.annotated.i2b2:I2b2",
    "medlee": "semclf.formats.annotated.medlee_writer:Medlee",
}
