# Proviso with Kafka, a schema registry, Prometheus and Grafana, for one machine. Nothing here has a password, so every
# port is on loopback only. See docs/operations.md.
name: proviso

services:
  kafka:
    image: apache/kafka:4.1.0
    ports: ['127.0.0.1:9092:9092']
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LISTENERS: HOST://:9092,CONTROLLER://:9093,PLAINTEXT://:9094
      KAFKA_ADVERTISED_LISTENERS: HOST://127.0.0.1:9092,PLAINTEXT://kafka:9094
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: HOST:PLAINTEXT,CONTROLLER:PLAINTEXT,PLAINTEXT:PLAINTEXT
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@localhost:9093
      KAFKA_INTER_BROKER_LISTENER_NAME: PLAINTEXT
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: 0
      KAFKA_AUTO_CREATE_TOPICS_ENABLE: 'false'
    healthcheck:
      test: [CMD, /opt/kafka/bin/kafka-topics.sh, --bootstrap-server, 'localhost:9094', --list]
      interval: 15s
      start_period: 60s

  topics:
    image: apache/kafka:4.1.0
    depends_on:
      kafka: { condition: service_healthy }
    entrypoint: [sh, -ec]
    command:
      - |
        create() { /opt/kafka/bin/kafka-topics.sh --bootstrap-server kafka:9094 --create --if-not-exists "$$@"; }
        create --topic reviews --partitions 4
        create --topic conditions --partitions 4
        create --topic conditions-dead-letters --partitions 1 --config retention.ms=1209600000

  registry:
    image: confluentinc/cp-schema-registry:8.0.0
    depends_on:
      kafka: { condition: service_healthy }
    ports: ['127.0.0.1:8081:8081']
    environment:
      SCHEMA_REGISTRY_HOST_NAME: registry
      SCHEMA_REGISTRY_LISTENERS: http://0.0.0.0:8081
      SCHEMA_REGISTRY_KAFKASTORE_BOOTSTRAP_SERVERS: PLAINTEXT://kafka:9094
    healthcheck:
      test: [CMD, bash, -c, 'exec 3<>/dev/tcp/127.0.0.1/8081']
      interval: 5s
      start_period: 90s

  proviso:
    build: { context: .., target: cpu }
    depends_on:
      topics: { condition: service_completed_successfully }
      registry: { condition: service_healthy }
    ports: ['127.0.0.1:9464:9464']
    environment:
      PROVISO_BROKERS: kafka:9094
      PROVISO_INPUT_TOPIC: reviews
      PROVISO_OUTPUT_TOPIC: conditions
      PROVISO_SCHEMA_REGISTRY: http://registry:8081
    read_only: true
    cap_drop: [ALL]
    security_opt: ['no-new-privileges:true']
    restart: on-failure
    stop_grace_period: 30s

  prometheus:
    image: prom/prometheus:v3.5.0
    ports: ['127.0.0.1:9090:9090']
    volumes:
      - ./prometheus.yaml:/etc/prometheus/prometheus.yml:ro
      - ../helm/proviso/files/alerts.yaml:/etc/prometheus/alerts.yaml:ro

  grafana:
    image: grafana/grafana:12.1.0
    ports: ['127.0.0.1:3000:3000']
    environment:
      GF_AUTH_ANONYMOUS_ENABLED: 'true'
      GF_SECURITY_DISABLE_INITIAL_ADMIN_CREATION: 'true'
      GF_ANALYTICS_REPORTING_ENABLED: 'false'
      GF_ANALYTICS_CHECK_FOR_UPDATES: 'false'
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /dashboards/proviso.json
    volumes:
      - ./grafana/provisioning:/etc/grafana/provisioning:ro
      - ./grafana/dashboard.json:/dashboards/proviso.json:ro
