{{/*
The options that come from Secrets, as YAML. `files` are mounted, so that a rotated secret reaches a running pod, and
`variables` are set. `keda` is the same value's name in a TriggerAuthentication.
*/}}
{{- define "proviso.secrets" -}}
{{- $files := list }}
{{- $variables := list }}
{{- with .Values.kafka.tls }}
  {{- if .caSecret }}
    {{- $files = append $files (dict "option" "tls-ca-file" "name" .caSecret "key" .caKey "keda" "ca") }}
  {{- end }}
  {{- if .clientSecret }}
    {{- $files = append $files (dict "option" "tls-cert-file" "name" .clientSecret "key" .certKey "keda" "cert") }}
    {{- $files = append $files (dict "option" "tls-key-file" "name" .clientSecret "key" .keyKey "keda" "key") }}
  {{- end }}
{{- end }}
{{- with .Values.kafka.sasl }}
  {{- if .secret }}
    {{- $variables = append $variables (dict "option" "sasl-username" "name" .secret "key" .usernameKey "keda" "username") }}
    {{- $files = append $files (dict "option" "sasl-password-file" "name" .secret "key" .passwordKey "keda" "password") }}
  {{- end }}
{{- end }}
{{- with .Values.schemaRegistry }}
  {{- if and .secret (eq .auth "basic") }}
    {{- $variables = append $variables (dict "option" "registry-username" "name" .secret "key" "username") }}
    {{- $files = append $files (dict "option" "registry-password-file" "name" .secret "key" "password") }}
  {{- else if .secret }}
    {{- $files = append $files (dict "option" "registry-token-file" "name" .secret "key" "token") }}
  {{- end }}
  {{- if .caSecret }}
    {{- $files = append $files (dict "option" "registry-ca-file" "name" .caSecret "key" .caKey) }}
  {{- end }}
{{- end }}
{{- toYaml (dict "files" $files "variables" $variables) }}
{{- end -}}

{{/* A TriggerAuthentication's secretTargetRef; empty when Kafka needs no Secret. */}}
{{- define "proviso.kedaSecrets" -}}
{{- $secrets := include "proviso.secrets" . | fromYaml }}
{{- range concat $secrets.variables $secrets.files }}
{{- if .keda }}
- {parameter: {{ .keda }}, name: {{ .name | quote }}, key: {{ .key | quote }}}
{{- end }}
{{- end }}
{{- end -}}
