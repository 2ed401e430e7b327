{{- if .Values.networkPolicy.enabled }}
{{- $ports := list }}
{{- range include "proviso.brokers" . | splitList "," }}
  {{- $ports = append $ports (splitList ":" . | last) }}
{{- end }}
{{- range compact (list .Values.schemaRegistry.url .Values.kafka.sasl.oauth.tokenUrl) }}
  {{- $url := urlParse . }}
  {{- $ports = append $ports (regexFind ":[0-9]+$" $url.host | trimPrefix ":" | default (ternary "443" "80" (eq $url.scheme "https"))) }}
{{- end }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ include "proviso.fullname" . }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- include "proviso.labels" . | nindent 4 }}
spec:
  podSelector:
    matchLabels: {{- include "proviso.instanceLabels" . | nindent 6 }}
  policyTypes: [Ingress, Egress]
  ingress:
    - from: {{ .Values.networkPolicy.metricsFrom | default (list (dict "namespaceSelector" dict)) | toJson }}
      ports:
        - port: http
  egress:
    - ports:
        - {port: 53, protocol: UDP}
        - {port: 53, protocol: TCP}
    {{- with .Values.networkPolicy.egress }}
    {{- toYaml . | nindent 4 }}
    {{- else }}
    - ports:
        {{- range uniq $ports }}
        - port: {{ . }}
        {{- end }}
    {{- end }}
{{- end }}
