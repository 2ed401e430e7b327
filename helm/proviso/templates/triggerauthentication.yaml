{{- if and .Values.autoscaling.enabled (include "proviso.kedaSecrets" .) }}
apiVersion: keda.sh/v1alpha1
kind: TriggerAuthentication
metadata:
  name: {{ include "proviso.fullname" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "proviso.labels" . | nindent 4 }}
spec:
  secretTargetRef: {{- include "proviso.kedaSecrets" . | trim | nindent 4 }}
  {{- with .Values.kafka.sasl.oauth }}
  {{- if .tokenUrl }}
  env:
    - {parameter: oauthTokenEndpointUri, name: PROVISO_OAUTH_TOKEN_URL, containerName: proviso}
    {{- if .scope }}
    - {parameter: scopes, name: PROVISO_OAUTH_SCOPE, containerName: proviso}
    {{- end }}
    {{- if .extensions }}
    - {parameter: oauthExtensions, name: PROVISO_OAUTH_EXTENSION, containerName: proviso}
    {{- end }}
  {{- end }}
  {{- end }}
{{- end }}
