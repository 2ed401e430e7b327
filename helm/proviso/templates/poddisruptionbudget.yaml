{{- if .Values.podDisruptionBudget.enabled }}
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ include "proviso.fullname" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "proviso.labels" . | nindent 4 }}
spec:
  maxUnavailable: {{ .Values.podDisruptionBudget.maxUnavailable }}
  # A pod that cannot reach Kafka must not hold up the draining of its node.
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {{- include "proviso.selectorLabels" . | nindent 6 }}
{{- end }}
