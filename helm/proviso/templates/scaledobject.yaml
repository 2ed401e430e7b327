{{- if .Values.autoscaling.enabled }}
{{- $mechanisms := dict "PLAIN" "plaintext" "SCRAM-SHA-256" "scram_sha256" "SCRAM-SHA-512" "scram_sha512" "OAUTHBEARER" "oauthbearer" }}
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  name: {{ include "proviso.fullname" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "proviso.labels" . | nindent 4 }}
spec:
  scaleTargetRef:
    name: {{ include "proviso.fullname" . }}
  minReplicaCount: {{ .Values.autoscaling.minReplicas }}
  maxReplicaCount: {{ .Values.autoscaling.maxReplicas }}
  advanced:
    horizontalPodAutoscalerConfig:
      behavior: {{- toYaml .Values.autoscaling.behavior | nindent 8 }}
  triggers:
    {{- /* Each topic is named: an idle group has no subscriptions to find them by. */}}
    {{- range .Values.kafka.inputTopics }}
    - type: kafka
      metadata:
        bootstrapServers: {{ include "proviso.brokers" $ | quote }}
        consumerGroup: {{ include "proviso.group" $ | quote }}
        topic: {{ . | quote }}
        lagThreshold: {{ mul $.Values.autoscaling.recordsPerSecond $.Values.autoscaling.backlogSeconds | quote }}
        offsetResetPolicy: {{ ternary "latest" "earliest" (eq $.Values.kafka.from "latest") }}
        {{- /* The default, 1.0.0, is older than Kafka 4 supports. */}}
        version: "2.8.0"
        tls: {{ ternary "enable" "disable" (eq (include "proviso.tls" $) "true") }}
        {{- with $.Values.kafka.sasl.mechanism }}
        sasl: {{ get $mechanisms . }}
        {{- end }}
      {{- if include "proviso.kedaSecrets" $ }}
      authenticationRef:
        name: {{ include "proviso.fullname" $ }}
      {{- end }}
    {{- end }}
{{- end }}
