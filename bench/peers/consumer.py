"""The service as one would write it in Python: confluent-kafka, spaCy and fastavro, batched, at least once."""
import io
import json
import sys
import time

import fastavro
from confluent_kafka import Consumer, KafkaException, Producer

import tagger

brokers, input_topic, output_topic, group, folder, schema_file, count = sys.argv[1:]
models = tagger.load(folder)
schema = fastavro.schema.load_schema(schema_file)
model = {"name": "spacy", "version": "1", "checksum": "", "threshold": 0.5}
consumer = Consumer({"bootstrap.servers": brokers, "group.id": group, "auto.offset.reset": "earliest", "enable.auto.commit": False})
producer = Producer({"bootstrap.servers": brokers, "enable.idempotence": True, "linger.ms": 5})


def acknowledged(error, _message):
    if error:
        raise KafkaException(error)


consumer.subscribe([input_topic])
left = int(count)
while left > 0:
    messages = consumer.consume(min(left, 2000), timeout=0.5)
    if not messages:
        continue
    for message in messages:
        if message.error():
            raise KafkaException(message.error())
    now = int(time.time() * 1000)
    for message, record in zip(messages, tagger.annotate(models, [json.loads(m.value()) for m in messages])):
        source = {"topic": message.topic(), "partition": message.partition(), "offset": message.offset(), "timestamp": message.timestamp()[1]}
        value = io.BytesIO()
        fastavro.schemaless_writer(value, schema, {**record, "fields": {}, "model": model, "source": source, "processedAt": now})
        producer.produce(output_topic, value.getvalue(), message.key(), headers=message.headers(), on_delivery=acknowledged)
    producer.flush()
    consumer.commit(asynchronous=False)
    left -= len(messages)
consumer.close()
