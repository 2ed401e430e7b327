# Turns on every part of the chart.
kafka:
  brokers: ['kafka-0.kafka.example:9093', 'kafka-1.kafka.example:9094']
  inputTopics: [reviews, comments]
  deadLetterTopic: rejects
  delivery: exactly-once
  from: '2026-01-31T00:00:00Z'
  tls: { caSecret: kafka-ca, clientSecret: kafka-client }
  sasl:
    mechanism: OAUTHBEARER
    secret: kafka-login
    oauth: { tokenUrl: 'https://login.example/token', scope: kafka, extensions: [pool=a] }
records:
  inputFormat: avro
  textField: after.body
  idField: '@key'
  languageField: after.locale
  keepFields: [after.product, after.stars]
  outputFraming: confluent
schemaRegistry: { url: 'https://registry.example:8081', readOnly: true, secret: registry-login, caSecret: kafka-ca }
model:
  runtime: tensorflow
  threshold: 0
  workers: 2
  volume: { persistentVolumeClaim: { claimName: models } }
  subPath: hotels-2
extraArgs: [--batch-size=256]
extraEnv: [{ name: TZ, value: UTC }]
extraVolumes: [{ name: schemas, configMap: { name: schemas } }]
extraVolumeMounts: [{ name: schemas, mountPath: /schemas }]
imagePullSecrets: [{ name: pull }]
podLabels: { team: search }
nodeSelector: { pool: mining }
autoscaling: { enabled: true, recordsPerSecond: 50000, backlogSeconds: 60 }
backfill: { enabled: true, outputTopic: conditions-history }
networkPolicy: { enabled: true }
serviceMonitor: { enabled: true, labels: { release: monitoring } }
prometheusRule: { enabled: true, labels: { release: monitoring } }
