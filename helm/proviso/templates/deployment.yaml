apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ include "proviso.fullname" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "proviso.labels" . | nindent 4 }}
spec:
  {{- if not .Values.autoscaling.enabled }}
  replicas: {{ .Values.replicas }}
  {{- end }}
  strategy:
    type: {{ .Values.strategy.type }}
    {{- if eq .Values.strategy.type "RollingUpdate" }}
    rollingUpdate: {{- toYaml .Values.strategy.rollingUpdate | nindent 6 }}
    {{- end }}
  selector:
    matchLabels: {{- include "proviso.selectorLabels" . | nindent 6 }}
  template:
    metadata:
      labels: {{- merge (include "proviso.selectorLabels" . | fromYaml) .Values.podLabels | toYaml | nindent 8 }}
      annotations: {{- toYaml .Values.podAnnotations | nindent 8 }}
    spec: {{- include "proviso.pod" (list . dict) | nindent 6 }}
