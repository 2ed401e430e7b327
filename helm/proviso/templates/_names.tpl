{{- define "proviso.fullname" -}}
{{- $name := ternary .Release.Name (printf "%s-proviso" .Release.Name) (contains "proviso" .Release.Name) -}}
{{/* Leaves room for the backfill's suffix. */}}
{{- .Values.fullnameOverride | default $name | trunc 45 | trimSuffix "-" -}}
{{- end -}}

{{- define "proviso.instanceLabels" -}}
app.kubernetes.io/name: proviso
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end -}}

{{/* The Deployment's pods, and not the backfill's. */}}
{{- define "proviso.selectorLabels" -}}
{{ include "proviso.instanceLabels" . }}
app.kubernetes.io/component: service
{{- end -}}

{{- define "proviso.labels" -}}
{{ include "proviso.instanceLabels" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
helm.sh/chart: {{ printf "%s-%s" .Chart.Name .Chart.Version }}
{{- end -}}

{{- define "proviso.serviceAccount" -}}
{{- .Values.serviceAccount.name | default (ternary (include "proviso.fullname" .) "default" .Values.serviceAccount.create) -}}
{{- end -}}

{{- define "proviso.image" -}}
{{- $target := ternary "gpu" "cpu" (eq .Values.model.device "cuda") -}}
{{- if eq .Values.model.runtime "tensorflow" }}{{ $target = "gpu-tensorflow" }}{{ end -}}
{{- printf "%s:%s" .Values.image.repository (.Values.image.tag | default (printf "%s-%s" .Chart.AppVersion $target)) -}}
{{- end -}}

{{- define "proviso.brokers" -}}
{{- join "," .Values.kafka.brokers | nospace -}}
{{- end -}}

{{- define "proviso.group" -}}
{{- .Values.kafka.group | default (include "proviso.fullname" .) -}}
{{- end -}}

{{/* "true" when the connection to Kafka is encrypted, otherwise empty. */}}
{{- define "proviso.tls" -}}
{{- with .Values.kafka -}}
{{- if or .tls.enabled .tls.caSecret .tls.clientSecret (and .sasl.mechanism (not .sasl.plaintext)) }}true{{ end -}}
{{- end -}}
{{- end -}}
