{{- if .Values.prometheusRule.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ include "proviso.fullname" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "proviso.labels" . | nindent 4 }}
    {{- with .Values.prometheusRule.labels }}{{ toYaml . | nindent 4 }}{{ end }}
{{- /* The ServiceMonitor's job is the Service's name. Each release alerts on its own pods only. */}}
{{- $selector := printf "namespace=%q, job=%q" .Release.Namespace (include "proviso.fullname" .) }}
spec: {{- .Files.Get "files/alerts.yaml" | replace `job="proviso"` $selector | nindent 2 }}
{{- end }}
