"""Limits on input, far above real use. Past them a file is refused before it can exhaust memory."""

MEGABYTE = 1 << 20

RECORD_SIZE = 16 * MEGABYTE
# A JSON file that is one object, and a workbook, must be read whole.
DOCUMENT_SIZE = 128 * MEGABYTE
NESTING = 40
CHUNKS_PER_RESPONSE = 5000
UPLOAD_MEGABYTES = 500
