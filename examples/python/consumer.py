import io, sys, confluent_kafka, fastavro
schema = fastavro.schema.load_schema("schemas/annotated-review.avsc")
consumer = confluent_kafka.Consumer({"bootstrap.servers": sys.argv[1], "group.id": "python-example", "auto.offset.reset": "earliest"})
consumer.subscribe([sys.argv[2]])
while True:
    if (message := consumer.poll(1)) is not None and message.error(): raise confluent_kafka.KafkaException(message.error())
    if message is None or message.value() is None: continue  # nothing yet, or a deleted review
    review = fastavro.schemaless_reader(io.BytesIO(message.value()[10:]), schema)  # [5:] with a schema registry
    for condition in review["conditions"]:
        print(review["id"], condition["kind"], review["text"][condition["start"]:condition["end"]], sep="\t", flush=True)
