"""Writes reviews to a topic with librdkafka, all at once or at a steady rate while timing the answers."""
import io
import itertools
import json
import sys
import time

import fastavro
from confluent_kafka import OFFSET_BEGINNING, Consumer, KafkaException, Producer, TopicPartition


def values(file, encoding, schema_file=None):
    schema = schema_file and fastavro.schema.load_schema(schema_file)
    for line in open(file, "rb"):
        if encoding == "json":
            yield line.rstrip()
        elif encoding == "text":
            yield json.loads(line)["text"].encode()
        else:
            body = io.BytesIO()
            fastavro.schemaless_writer(body, schema, json.loads(line))
            yield body.getvalue()


def keyed(items, count):
    return ((str(key).encode(), value) for key, value in enumerate(itertools.islice(itertools.cycle(items), count)))


def fill(brokers, topic, file, count, encoding, schema_file):
    producer = Producer({"bootstrap.servers": brokers, "enable.idempotence": True, "linger.ms": 20})
    for index, (key, value) in enumerate(keyed(values(file, encoding, schema_file), int(count))):
        producer.produce(topic, value, key)
        if index % 20_000 == 0:
            producer.flush()
    producer.flush()


def pace(brokers, topic, output_topic, file, rate, seconds):
    """Prints the milliseconds from each input's append to its output's append, and to a committed read of that."""
    rate = float(rate)
    count = int(rate * float(seconds))
    producer = Producer({"bootstrap.servers": brokers, "enable.idempotence": True, "linger.ms": 2})
    consumer = Consumer({"bootstrap.servers": brokers, "group.id": "observer", "enable.auto.commit": False, "isolation.level": "read_committed"})
    partitions = consumer.list_topics(output_topic).topics[output_topic].partitions
    consumer.assign([TopicPartition(output_topic, partition, OFFSET_BEGINNING) for partition in partitions])
    appended, answered = {}, {}

    def acknowledged(error, message):
        if error:
            raise KafkaException(error)
        appended[message.key()] = message.timestamp()[1]

    # A new producer holds its records for a second, and would then send them in one burst.
    records = keyed(list(values(file, "json")), count)
    key, value = next(records)
    producer.produce(topic, value, key, on_delivery=acknowledged)
    producer.flush()
    sent, started = 1, time.monotonic() - 1 / rate
    while len(answered) < count:
        elapsed = time.monotonic() - started
        if elapsed > count / rate + 120:
            sys.exit(f"Only {len(answered)} of {count} records were answered.")
        for key, value in itertools.islice(records, int(elapsed * rate) - sent):
            producer.produce(topic, value, key, on_delivery=acknowledged)
            sent += 1
        producer.poll(0)
        for message in consumer.consume(10_000, timeout=0.002):
            answered[message.key()] = (message.timestamp()[1], time.time() * 1000)
    producer.flush()
    keys = [str(key).encode() for key in range(count)]
    print(json.dumps({name: [round(answered[key][at] - appended[key], 1) for key in keys] for at, name in enumerate(["append", "read"])}))


{"fill": fill, "pace": pace}[sys.argv[1]](*sys.argv[2:])
