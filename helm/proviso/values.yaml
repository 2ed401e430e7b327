kafka:
  # Required: host:port, as a list or comma-separated. KEDA runs in another namespace, so give full host names.
  brokers: []
  inputTopics: [reviews]
  outputTopic: conditions
  # Default: <outputTopic>-dead-letters
  deadLetterTopic: ''
  # Default: the release's full name, so that two releases never share a group by accident.
  group: ''
  # Where a new group starts: earliest, latest, or a time such as 2026-01-31T00:00:00Z.
  from: earliest
  # at-least-once or exactly-once
  delivery: at-least-once
  tls:
    # Implied by the two Secrets below, and by SASL.
    enabled: false
    # An existing Secret with the PEM certificates to trust.
    caSecret: ''
    caKey: ca.crt
    # An existing Secret with a PEM client certificate and its key, for mutual TLS.
    clientSecret: ''
    certKey: tls.crt
    keyKey: tls.key
  sasl:
    # PLAIN, SCRAM-SHA-256, SCRAM-SHA-512 or OAUTHBEARER
    mechanism: ''
    # An existing Secret with the user name and password, or the OAuth client id and secret.
    secret: ''
    usernameKey: username
    passwordKey: password
    # For a SASL_PLAINTEXT listener.
    plaintext: false
    oauth:
      tokenUrl: ''
      scope: ''
      # KEY=VALUE
      extensions: []

records:
  # json, avro or text
  inputFormat: json
  # Dotted paths. Defaults: text, id and language.
  textField: ''
  idField: ''
  languageField: ''
  keepFields: []
  # confluent, single-object or bare. Default: confluent with a registry, otherwise single-object.
  outputFraming: ''

schemaRegistry:
  url: ''
  readOnly: false
  # An existing Secret with the keys `username` and `password` (auth: basic) or `token` (auth: bearer).
  secret: ''
  auth: basic
  caSecret: ''
  caKey: ca.crt

model:
  # fast or accurate. Ignored when `volume` is set.
  name: fast
  # onnx or tensorflow
  runtime: onnx
  # cpu or cuda
  device: cpu
  # Default: the model's own.
  threshold: null
  # Default: the container's CPU limit.
  workers: null
  # Any volume source that holds a model folder, such as {persistentVolumeClaim: {claimName: models}}.
  volume: {}
  subPath: ''

# Further flags of `proviso serve`, such as [--batch-size=256].
extraArgs: []
extraEnv: []
extraVolumes: []
extraVolumeMounts: []
logLevel: info
# How long a stopping pod may take to finish its records. The grace period is 10 s more.
drainSeconds: 20

image:
  repository: proviso
  # Default: <appVersion>-cpu, -gpu or -gpu-tensorflow, whichever fits model.runtime and model.device.
  tag: ''
  pullPolicy: IfNotPresent
imagePullSecrets: []

# Ignored under autoscaling.
replicas: 1
# Every pod that joins or leaves pauses the whole group. All new pods start together and the old ones then leave
# together, so the pauses fall together instead of coming two for each pod.
strategy:
  type: RollingUpdate
  rollingUpdate:
    maxSurge: 100%
    maxUnavailable: 0
resources:
  requests:
    cpu: 1
    memory: 512Mi
  limits:
    cpu: 1
    memory: 1Gi

# Needs KEDA 2.12 or later.
autoscaling:
  enabled: false
  minReplicas: 1
  # KEDA also stops at the number of partitions.
  maxReplicas: 12
  # KEDA asks for one pod for each recordsPerSecond x backlogSeconds records of lag. See docs/operations.md.
  recordsPerSecond: 1200
  backlogSeconds: 30
  # Few, large steps, as each is a rebalance.
  behavior:
    scaleUp:
      stabilizationWindowSeconds: 30
      policies:
        - { type: Pods, value: 4, periodSeconds: 60 }
        - { type: Percent, value: 100, periodSeconds: 60 }
    scaleDown:
      stabilizationWindowSeconds: 600
      policies:
        - { type: Percent, value: 50, periodSeconds: 300 }

# A Job that reads the input under its own group, up to the offsets that were last when it started.
backfill:
  enabled: false
  # Required. In the live output topic, an old version of a review could land after a newer edit or deletion.
  outputTopic: ''
  # Default: <kafka.group>-backfill. A group that has finished reads nothing again.
  group: ''
  from: earliest

service:
  port: 9464
serviceAccount:
  create: true
  name: ''
  annotations: {}
podDisruptionBudget:
  enabled: true
  maxUnavailable: 1
networkPolicy:
  enabled: false
  # Peers that may reach the metrics port. Empty: any pod in the cluster.
  metricsFrom: []
  # Egress rules besides DNS. Empty: any address, on the ports of kafka.brokers, the registry and the token endpoint.
  egress: []
# These two need the Prometheus Operator.
serviceMonitor:
  enabled: false
  interval: 30s
  labels: {}
prometheusRule:
  enabled: false
  labels: {}

fullnameOverride: ''
podAnnotations: {}
podLabels: {}
nodeSelector: {}
tolerations: []
affinity: {}
topologySpreadConstraints: []
priorityClassName: ''
runtimeClassName: ''
podSecurityContext:
  runAsNonRoot: true
  runAsUser: 10001
  runAsGroup: 10001
  fsGroup: 10001
  seccompProfile:
    type: RuntimeDefault
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities:
    drop: [ALL]
