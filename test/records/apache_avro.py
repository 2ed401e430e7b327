"""Apache's own Avro library, as a second opinion. Calls the named function on a JSON list from standard input."""

import io
import json
import sys

import avro.datafile
import avro.io
import avro.schema
import fastavro.schema


def header(schema):
    # Apache's Python library, unlike its Java one, leaves {"type": "long"} in the canonical form of a logical type.
    canonical = fastavro.schema.to_parsing_canonical_form(json.loads(schema.canonical_form))
    return b"\xc3\x01" + bytes.fromhex(fastavro.schema.fingerprint(canonical, "CRC-64-AVRO"))


def read(schema_text, framing, values):
    schema = avro.schema.parse(schema_text)
    records = []
    for value in values:
        stream = io.BytesIO(bytes.fromhex(value))
        if framing == "single-object":
            assert stream.read(10) == header(schema)
        if framing == "confluent":
            assert stream.read(5)[0] == 0
        records.append(avro.io.DatumReader(schema).read(avro.io.BinaryDecoder(stream)))
        assert stream.read() == b""
    return records


def read_file(path):
    with avro.datafile.DataFileReader(open(path, "rb"), avro.io.DatumReader()) as records:
        return list(records)


def write_single_object(schema_text, record_text):
    schema = avro.schema.parse(schema_text)
    stream = io.BytesIO()
    avro.io.DatumWriter(schema).write(json.loads(record_text), avro.io.BinaryEncoder(stream))
    return (header(schema) + stream.getvalue()).hex()


def slices(text, spans):
    return [text[span["start"] : span["end"]] for span in spans]


result = globals()[sys.argv[1]](*json.load(sys.stdin.buffer))
print(json.dumps(result, default=lambda time: round(time.timestamp() * 1000)))
