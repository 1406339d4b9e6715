"""Readers and writers. A format's name is also a file suffix that picks it.

A reader is called with a `sources.InputFile` and a `records.ReadOptions`, and yields `records.Record`s.
A writer is called with a `results.OutputPlan`, and returns a `results.Writer`.
"""

READERS = {
    "text": "semclf.formats.text:read",
    "brat": "semclf.formats.text:read",
    "html": "semclf.formats.text:read_html",
    "htm": "semclf.formats.text:read_html",
    "xhtml": "semclf.formats.text:read_html",
    "rtf": "semclf.formats.text:read",
    "docx": "semclf.formats.text:read",
    "pdf": "semclf.formats.text:read",
    "ccda": "semclf.formats.text:read",
    "csv": "semclf.formats.delimited:read",
    "tsv": "semclf.formats.delimited:read",
    "json": "semclf.formats.json:read",
    "jsonl": "semclf.formats.json:read_lines",
    "ndjson": "semclf.formats.json:read_lines",
    "fhir": "semclf.formats.json:read",
    "xlsx": "semclf.formats.excel:read",
    "xlsm": "semclf.formats.excel:read",
    "xls": "semclf.formats.excel:read",
    "ods": "semclf.formats.excel:read",
    "parquet": "semclf.formats.parquet:read",
    "sql": "semclf.formats.sql:read",
    "db": "semclf.formats.sql:read",
    "sqlite": "semclf.formats.sql:read",
    "sqlite3": "semclf.formats.sql:read",
    "hl7": "semclf.formats.hl7v2:read",
    "xml": "semclf.formats.xml:read",
    "i2b2": "semclf.formats.xml:read",
    "medlee": "semclf.formats.xml:read",
}

WRITERS = {
    "text": "semclf.formats.display:Terminal",
    "txt": "semclf.formats.display:Terminal",
    "html": "semclf.formats.display:Html",
    "json": "semclf.formats.json:Json",
    "jsonl": "semclf.formats.json:JsonLines",
    "ndjson": "semclf.formats.json:JsonLines",
    "csv": "semclf.formats.tidy:Tidy",
    "tsv": "semclf.formats.tidy:Tidy",
    "xlsx": "semclf.formats.tidy:Tidy",
    "parquet": "semclf.formats.tidy:Tidy",
    "sql": "semclf.formats.tidy:Tidy",
    "omop": "semclf.formats.omop:NoteNlp",
    "fhir": "semclf.formats.fhir_results:Fhir",
    "brat": "semclf.formats.brat:Brat",
    "xml": "semclf.formats.xml:Xml",
    "i2b2": "semclf.formats.i2b2:I2b2",
    "medlee": "semclf.formats.medlee_writer:Medlee",
}
