{{/* The environment variable of an option: input-topic gives PROVISO_INPUT_TOPIC. */}}
{{- define "proviso.variable" -}}
PROVISO_{{ . | replace "-" "_" | upper }}
{{- end -}}

{{/* Options of `proviso serve` as environment variables. Takes (list ROOT OVERRIDES). An unset one is left out. */}}
{{- define "proviso.env" -}}
{{- $root := first . }}
{{- $values := $root.Values }}
{{- $options := dict
  "brokers" (include "proviso.brokers" $root)
  "input-topic" (join "," $values.kafka.inputTopics)
  "output-topic" $values.kafka.outputTopic
  "dead-letter-topic" $values.kafka.deadLetterTopic
  "group" (include "proviso.group" $root)
  "from" $values.kafka.from
  "delivery" $values.kafka.delivery
  "tls" (include "proviso.tls" $root)
  "sasl-mechanism" $values.kafka.sasl.mechanism
  "sasl-plaintext" $values.kafka.sasl.plaintext
  "oauth-token-url" $values.kafka.sasl.oauth.tokenUrl
  "oauth-scope" $values.kafka.sasl.oauth.scope
  "oauth-extension" (join "," $values.kafka.sasl.oauth.extensions)
  "input-format" $values.records.inputFormat
  "text-field" $values.records.textField
  "id-field" $values.records.idField
  "language-field" $values.records.languageField
  "keep-field" (join "," $values.records.keepFields)
  "output-framing" $values.records.outputFraming
  "schema-registry" $values.schemaRegistry.url
  "registry-read-only" $values.schemaRegistry.readOnly
  "model" (ternary $values.model.name "/model" (empty $values.model.volume))
  "runtime" $values.model.runtime
  "device" $values.model.device
  "threshold" (ternary "" (toString $values.model.threshold) (kindIs "invalid" $values.model.threshold))
  "workers" $values.model.workers
  "http-host" "0.0.0.0"
  "http-port" $values.service.port
  "drain-timeout-ms" (mul $values.drainSeconds 1000)
  "log-level" $values.logLevel
}}
{{- $secrets := include "proviso.secrets" $root | fromYaml }}
{{- range $secrets.files }}
  {{- $_ := set $options .option (printf "/secrets/%s" .option) }}
{{- end }}
{{- range $option, $value := mergeOverwrite $options (last .) }}
{{- if $value }}
- name: {{ include "proviso.variable" $option }}
  value: {{ $value | quote }}
{{- end }}
{{- end }}
{{- range $secrets.variables }}
- name: {{ include "proviso.variable" .option }}
  valueFrom:
    secretKeyRef: {name: {{ .name | quote }}, key: {{ .key | quote }}}
{{- end }}
{{- with $values.extraEnv }}
{{ toYaml . }}
{{- end }}
{{- end -}}

{{/* The pod of the Deployment and of the backfill. Takes (list ROOT OVERRIDES), the latter a dict of options. */}}
{{- define "proviso.pod" -}}
{{- $root := first . }}
{{- $values := $root.Values }}
{{- $secretFiles := (include "proviso.secrets" $root | fromYaml).files -}}
serviceAccountName: {{ include "proviso.serviceAccount" $root }}
automountServiceAccountToken: false
{{- /* A Service called proviso-http would otherwise set PROVISO_HTTP_PORT, which is an option. */}}
enableServiceLinks: false
terminationGracePeriodSeconds: {{ add $values.drainSeconds 10 }}
securityContext: {{- toYaml $values.podSecurityContext | nindent 2 }}
{{- range $field := list "imagePullSecrets" "nodeSelector" "tolerations" "affinity" "topologySpreadConstraints" "priorityClassName" "runtimeClassName" }}
{{- with get $values $field }}
{{ $field }}: {{- toYaml . | nindent 2 }}
{{- end }}
{{- end }}
containers:
  - name: proviso
    image: {{ include "proviso.image" $root | quote }}
    imagePullPolicy: {{ $values.image.pullPolicy }}
    args: {{ prepend $values.extraArgs "serve" | toJson }}
    env: {{- include "proviso.env" . | trim | nindent 6 }}
    ports:
      - name: http
        containerPort: {{ $values.service.port }}
    startupProbe:
      httpGet: {path: /healthz, port: http}
      periodSeconds: 2
      timeoutSeconds: 2
      failureThreshold: 150
    livenessProbe:
      httpGet: {path: /healthz, port: http}
      periodSeconds: 10
      timeoutSeconds: 5
      failureThreshold: 3
    readinessProbe:
      httpGet: {path: /readyz, port: http}
      periodSeconds: 5
      timeoutSeconds: 5
    resources: {{- toYaml $values.resources | nindent 6 }}
    securityContext: {{- toYaml $values.securityContext | nindent 6 }}
    terminationMessagePolicy: FallbackToLogsOnError
    volumeMounts:
      - {name: tmp, mountPath: /tmp}
      {{- if $secretFiles }}
      - {name: secrets, mountPath: /secrets, readOnly: true}
      {{- end }}
      {{- if $values.model.volume }}
      - {name: model, mountPath: /model, subPath: {{ $values.model.subPath | quote }}, readOnly: true}
      {{- end }}
      {{- with $values.extraVolumeMounts }}
      {{- toYaml . | nindent 6 }}
      {{- end }}
volumes:
  - {name: tmp, emptyDir: {sizeLimit: 1Gi}}
  {{- with $secretFiles }}
  - name: secrets
    projected:
      defaultMode: 288 # 0440
      sources:
        {{- range . }}
        - secret: {name: {{ .name | quote }}, items: [{key: {{ .key | quote }}, path: {{ .option }}}]}
        {{- end }}
  {{- end }}
  {{- with $values.model.volume }}
  - name: model
    {{- toYaml . | nindent 4 }}
  {{- end }}
  {{- with $values.extraVolumes }}
  {{- toYaml . | nindent 2 }}
  {{- end }}
{{- end -}}
